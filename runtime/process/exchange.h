/* The folder through which the driver talks to the `softcl` command that started its process. */
#pragma once

#include <stddef.h>

/* Maps a file that the command has made there, to be shared with its other processes. The mapping holds a shared flock
 * until the process ends, by which the command knows to wait. Returns NULL unless the file has just so many bytes. */
void *scl_exchange_map(const char *folder, const char *name, size_t bytes);
