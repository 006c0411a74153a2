/* Makes the folders that the driver keeps its files in. */
#pragma once

/* Makes those that lead to `path`, for the user alone. A failure shows when the path is used. */
void scl_folders_make_above(const char *path);
