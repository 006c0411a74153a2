/* What the subcommands of `softcl` share. */
#include "tools/command.h"

#include "runtime/base/settings.h"
#include "runtime/check/printable.h"

#include <errno.h>
#include <getopt.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

char *scl_command_format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        scl_command_fail("out of memory");
    return text;
}

char *scl_command_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = scl_command_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void scl_command_print_json(json_t *value)
{
    if (!value)
        scl_command_fail("JSON cannot hold a path that is not UTF-8");
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}

static bool has_bad_setting;

static void complain_of_setting(const char *text)
{
    char *shown = scl_command_format("%s", text);
    scl_printable_make(shown);
    fprintf(stderr, "softcl: %s\n", shown);
    free(shown);
    has_bad_setting = true;
}

void scl_command_check_settings(void)
{
    scl_settings_check(complain_of_setting);
    if (has_bad_setting)
        exit(SCL_EXIT_TROUBLE);
}

uint64_t scl_command_read_count(const char *option, const char *text, uint64_t least)
{
    char *end;
    errno = 0;
    long long count = strtoll(text, &end, 10);
    if (errno || end == text || end[strspn(end, " \t\r\n")] || count < (long long)least)
        scl_command_fail("%s takes a whole number from %lu, and not '%s'", option, least, text);
    return (uint64_t)count;
}

void scl_command_set(const char *variable, const char *value)
{
    if (setenv(variable, value, 1) != 0)
        scl_command_fail("out of memory");
}

int scl_command_become(char **argv)
{
    execvp(argv[0], argv);
    int error = errno;
    fprintf(stderr, "softcl: cannot run %s: %s\n", argv[0], strerror(error));
    return error == ENOENT ? 127 : 126;
}

char *scl_command_read(const char *path, size_t *bytes)
{
    char *text = NULL, chunk[1 << 16];
    FILE *file = fopen(path, "re"), *copy = open_memstream(&text, bytes);
    while (file && copy && !feof(file) && !ferror(file))
        fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, file), copy);
    if (!file || !copy || ferror(file) || fclose(copy) != 0 || !text)
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return text;
}

void scl_command_protect(const char *input, const char *output)
{
    struct stat in, out;
    if (stat(input, &in) == 0 && stat(output, &out) == 0 && S_ISREG(in.st_mode) && in.st_dev == out.st_dev &&
        in.st_ino == out.st_ino)
        scl_command_fail("the output %s would overwrite the input %s", output, input);
}

void scl_command_make_folders_above(const char *path)
{
    char *folder = scl_command_format("%s", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder, 0755) != 0 && errno != EEXIST)
            scl_command_fail("cannot make the folder %s: %s%s", folder, strerror(errno),
                             errno == EACCES ? "; try it with sudo" : "");
    }
    free(folder);
}

char *scl_command_make_temporary_folder(const char *purpose)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = scl_command_format("%s/softcl-%s-XXXXXX", parent && *parent ? parent : "/tmp", purpose);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        scl_command_fail("cannot make the folder %s: %s", pattern, strerror(errno));
    free(pattern);
    return folder;
}

char *scl_command_find_shipped(const char *name, const char *installed_folder)
{
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        scl_command_fail("cannot find this command's own folder: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
    const char *const places[] = {".", installed_folder};
    char *found = NULL;
    for (size_t i = 0; i < SCL_COUNT(places) && !found; i++) {
        char *path = scl_command_format("%s/%s/%s", folder, places[i], name);
        found = realpath(path, NULL);
        free(path);
    }
    if (!found)
        scl_command_fail("%s is in neither %s nor %s/%s", name, folder, folder, installed_folder);
    free(folder);
    return found;
}
