/* The `softcl` command: picks a subcommand. */
#include "abi/variant.h"
#include "tools/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
#define SCL_COMMAND(name, summary) {#name, scl_command_##name, summary},
#include "tools/commands.def"
#undef SCL_COMMAND
};

static void print_help(FILE *out)
{
    fputs("usage: softcl COMMAND [ARGUMENT...]\n\nsoftcl is an OpenCL driver for CPUs.\n\ncommands:\n", out);
    for (size_t i = 0; i < SCL_COUNT(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'softcl COMMAND --help' says more, and 'softcl --version' gives the version.\n\nsettings:\n", out);
#define SCL_SETTING(field, variable, type, values, help) fprintf(out, "  %s=%s\n      %s\n", variable, values, help);
#include "runtime/base/settings.def"
#undef SCL_SETTING
}

static void check_output(void)
{
    int error = fflush(stdout) != 0 ? errno : 0;
    if (!ferror(stdout))
        return;
    fprintf(stderr, "softcl: cannot write the output%s%s\n", error ? ": " : "", error ? strerror(error) : "");
    _Exit(SCL_EXIT_TROUBLE);
}

int main(int argc, char **argv)
{
    atexit(check_output);
    if (argc < 2) {
        print_help(stderr);
        return SCL_EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("softcl " SOFTCL_VERSION);
        return 0;
    }
    for (size_t i = 0; i < SCL_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    scl_command_fail("'%s' is not a command; see 'softcl --help'", argv[1]);
}
