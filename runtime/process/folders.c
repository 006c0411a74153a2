/* Makes the folders that the driver keeps its files in. */
#include "runtime/process/folders.h"

#include "runtime/base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void scl_folders_make_above(const char *path)
{
    char *folder = strdup(path);
    for (char *slash = folder; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0700);
    }
    free(folder);
}

bool scl_folders_make_private(char folder[PATH_MAX])
{
    struct stat status;
    snprintf(folder, PATH_MAX, "%.1000s/softcl-%u", scl_settings()->temporary_folder, geteuid());
    mkdir(folder, 0700);
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}
