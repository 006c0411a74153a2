/* What the subcommands of `softcl` share. */
#include "tools/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void scl_command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("softcl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(SCL_EXIT_TROUBLE);
}

void scl_command_fail_option(int refusal, char **argv)
{
    scl_command_fail("%s %s; see 'softcl %s --help'", refusal == ':' ? "a value must follow" : "unknown option",
                     argv[optind - 1], argv[0]);
}

void *scl_command_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes + 1);
    if (!memory)
        scl_command_fail("out of memory");
    return memory;
}

char *scl_command_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        scl_command_fail("out of memory");
    return text;
}
