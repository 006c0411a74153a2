/* `softcl run`: becomes another program, which sees this driver and no other. */
#include "runtime/base/settings.h"
#include "tools/command.h"
#include "tools/driver.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] = "usage: softcl run [--] COMMAND [ARGUMENT...]\n"
                           "\n"
                           "Runs a program with softcl as its only OpenCL driver. Nothing need be installed.\n"
                           "A kernel's fault fails only its event, even if the program has a handler for it.\n"
                           "The exit status is the program's; 127 if it is not found, or 126 if it cannot be run.\n"
                           "It is 2, and nothing runs, if a SOFTCL_ setting makes no sense.\n"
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

    scl_command_check_settings();
    char *library = scl_driver_find_own();
    scl_driver_select(library);
    free(library);
    /* Test runners and virtual machines have handlers of their own, which would end the process. */
    if (!scl_settings()->faults)
        scl_command_set("SOFTCL_FAULTS", "always");
    return scl_command_become(argv + optind);
}
