/* Makes the folders that the driver keeps its files in. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Makes those that lead to `path`, for the user alone. A failure shows when the path is used. */
void scl_folders_make_above(const char *path);

/* Makes the user's own folder in the temporary one, and sets `folder` to it, with room to spare. Its name can be
 * guessed, so this returns false unless it is the user's alone. */
bool scl_folders_make_private(char folder[PATH_MAX]);
