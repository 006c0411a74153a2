/* `softcl register` and `softcl unregister`: write and remove the file by which an ICD loader finds this driver. */
#include "tools/command.h"
#include "tools/driver.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] = "usage: softcl register [--system | --conda | DIR]\n"
                           "       softcl unregister [--system | --conda | DIR]\n"
                           "\n"
                           "Writes or removes softcl.icd, the file that tells an ICD loader where this driver is.\n"
                           "\n"
                           "  --system  in " SCL_DRIVER_VENDORS ", for the system's loader (the default)\n"
                           "  --conda   in the active conda environment, which has a loader of its own\n"
                           "  DIR       in any folder; 'softcl doctor' says which one a program reads\n"
                           "\n"
                           "example:\n"
                           "  softcl %s --conda\n";

static char *find_conda_folder(void)
{
    const char *prefix = getenv("CONDA_PREFIX");
    if (!prefix || !*prefix)
        scl_command_fail("no conda environment is active: CONDA_PREFIX is not set");
    return scl_command_format("%s" SCL_DRIVER_VENDORS, prefix);
}

/* Returns the path of the .icd file, or NULL after the help. */
static char *parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"system", no_argument, NULL, 's'}, {"conda", no_argument, NULL, 'c'}, {0}};
    int place = 0, places = 0;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1; place = option, places++) {
        if (option == 'h') {
            printf(help, argv[0]);
            return NULL;
        }
        if (option != 's' && option != 'c')
            scl_command_fail_option(option, argv);
    }
    if (places + argc - optind > 1 || (optind < argc && !*argv[optind]))
        scl_command_fail("name one place; see 'softcl %s --help'", argv[0]);
    char *folder = place == 'c' ? find_conda_folder()
                                : scl_command_format("%s", optind < argc ? argv[optind] : SCL_DRIVER_VENDORS);
    char *path = scl_command_format("%s/softcl.icd", folder);
    free(folder);
    return path;
}

__attribute__((noreturn)) static void fail_on(const char *action, const char *path)
{
    scl_command_fail("cannot %s %s: %s%s", action, path, strerror(errno), errno == EACCES ? "; try it with sudo" : "");
}

int scl_command_register(int argc, char **argv)
{
    char *path = parse(argc, argv);
    if (!path)
        return 0;
    char *library = scl_driver_find_own();
    /* Every user's programs must be able to read it. */
    umask(022);
    scl_command_make_folders_above(path);
    FILE *file = fopen(path, "we");
    if (!file || fprintf(file, "%s\n", library) < 0 || fclose(file) != 0)
        fail_on("write", path);
    printf("%s now names %s\n", path, library);
    free(library);
    free(path);
    return 0;
}

int scl_command_unregister(int argc, char **argv)
{
    char *path = parse(argc, argv);
    if (!path)
        return 0;
    if (unlink(path) == 0)
        printf("removed %s\n", path);
    else if (errno == ENOENT)
        printf("there is no %s\n", path);
    else
        fail_on("remove", path);
    free(path);
    return 0;
}
