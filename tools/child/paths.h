/* Makes the paths by which a process names its own files, such as /proc/self/fd/5, lead to the application's. */
#pragma once

/* `process` is the application's id, in digits. Until then, paths are left alone. */
void scl_paths_borrow(const char *process);
