/* `softcl gdb`: becomes gdb, on a program whose kernels are compiled for it. */
#include "tools/command.h"
#include "tools/driver.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: softcl gdb [GDB-OPTION...] -- COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs a program under gdb, with softcl as its only OpenCL driver and its kernels compiled for debugging.\n"
    "A source that came as a string is named after its first kernel. In a kernel, global_id, local_id and\n"
    "group_id say which work-item is running, 'info work-items' lists its group, and 'work-item N' switches\n"
    "to another.\n"
    "\n"
    "example:\n"
    "  softcl gdb -ex 'break sum.cl:20 if global_id.x == 37' -ex run -- ./app\n";

int scl_command_gdb(int argc, char **argv)
{
    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(help, stdout);
        return 0;
    }
    int dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    /* Without options, the dashes may be left out. */
    bool is_bare = dashes == argc && argc > 1 && argv[1][0] != '-';
    int option_count = is_bare ? 0 : dashes - 1, program = is_bare ? 1 : dashes + 1;
    if (program >= argc)
        scl_command_fail("name a program to debug, after --; see 'softcl gdb --help'");

    scl_command_check_settings();
    char *library = scl_driver_find_own();
    scl_driver_select(library);
    scl_command_set("SOFTCL_DEBUG", "1");
    char *script = scl_command_format("%.*s/" SOFTCL_GDB_SCRIPT, (int)(strrchr(library, '/') - library), library);
    /* Once the script is trusted, gdb does not warn when it meets it again beside the library. */
    char *fixed[] = {"gdb",  "-q",
                     "-iex", "set breakpoint pending on",
                     "-iex", scl_command_format("add-auto-load-safe-path %s", script),
                     "-ix",  script};

    char **arguments = scl_command_allocate(sizeof fixed + (size_t)(argc + 1) * sizeof(char *));
    char **end = mempcpy(arguments, fixed, sizeof fixed);
    end = mempcpy(end, argv + 1, (size_t)option_count * sizeof(char *));
    *end++ = "--args";
    memcpy(end, argv + program, (size_t)(argc - program + 1) * sizeof(char *));
    return scl_command_become(arguments);
}
