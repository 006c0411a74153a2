/* `softcl run`: becomes another program, which sees this driver and no other. */
#include "tools/command.h"
#include "tools/driver.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] = "usage: softcl run [--] COMMAND [ARGUMENT...]\n"
                           "\n"
                           "Runs a program with softcl as its only OpenCL driver. Nothing need be installed.\n"
                           "The exit status is the program's; 127 if it is not found, or 126 if it cannot be run.\n"
                           "\n"
                           "example:\n"
                           "  softcl run -- clinfo --list\n";

int scl_command_run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "+:h", options, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        return 0;
    }
    if (option != -1)
        scl_command_fail_option(option, argv);
    if (optind == argc)
        scl_command_fail("name a program to run; see 'softcl run --help'");

    char *library = scl_driver_find_own();
    for (size_t i = 0; i < sizeof scl_driver_variables / sizeof *scl_driver_variables; i++)
        if (setenv(scl_driver_variables[i], library, 1) != 0)
            scl_command_fail("out of memory");
    free(library);

    execvp(argv[optind], argv + optind);
    int error = errno;
    fprintf(stderr, "softcl: cannot run %s: %s\n", argv[optind], strerror(error));
    return error == ENOENT ? 127 : 126;
}
