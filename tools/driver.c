/* Finds a driver's library. */
#include "tools/driver.h"

#include "tools/command.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const scl_driver_variables[2] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"};

void scl_driver_select(const char *library)
{
    for (size_t i = 0; i < SCL_COUNT(scl_driver_variables); i++)
        scl_command_set(scl_driver_variables[i], library);
    if (!getenv(SCL_DRIVER_SYCL_VARIABLE))
        scl_command_set(SCL_DRIVER_SYCL_VARIABLE, SCL_DRIVER_SYCL_DEVICES);
    if (!getenv("SOFTCL_ADVICE"))
        scl_command_set("SOFTCL_ADVICE", "1");
}

char *scl_driver_find_own(void)
{
    return scl_command_find_shipped("libsoftcl.so", SOFTCL_LIBRARY_FOLDER);
}

/* Links are not followed: a driver may look for its other files beside the name that it was loaded by. */
static char *absolute_library(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        scl_command_fail("cannot find the driver %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        scl_command_fail("%s is neither a library nor an .icd file", path);
    char *folder = path[0] == '/' ? NULL : realpath(".", NULL);
    char *library = scl_command_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    free(folder);
    return library;
}

char *scl_driver_named_in(const char *icd)
{
    char line[PATH_MAX] = "";
    FILE *file = fopen(icd, "re");
    bool has_line = file && fgets(line, sizeof line, file) && strcspn(line, "\r\n") > 0;
    if (file)
        fclose(file);
    return has_line ? scl_command_format("%.*s", (int)strcspn(line, "\r\n"), line) : NULL;
}

char *scl_driver_find(const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (!suffix || strcmp(suffix, ".icd") != 0)
        return absolute_library(name);
    if (access(name, R_OK) != 0)
        scl_command_fail("cannot read %s: %s", name, strerror(errno));
    char *line = scl_driver_named_in(name);
    if (!line)
        scl_command_fail("%s names no library", name);
    if (!strchr(line, '/'))
        return line;
    char *library = absolute_library(line);
    free(line);
    return library;
}
