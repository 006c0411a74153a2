/* Makes the folders that the driver keeps its files in. */
#include "runtime/process/folders.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void scl_folders_make_above(const char *path)
{
    char *folder = strdup(path);
    for (char *slash = folder; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0700);
    }
    free(folder);
}
