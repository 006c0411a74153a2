/* Finds the programs of a built suite, and the ways in which the suite's own lists say to run them. */
#include "tools/cts/suite.h"

#include "tools/command.h"
#include "tools/text.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#define FULL_LIST "opencl_conformance_tests_full.csv"
#define QUICK_LIST "opencl_conformance_tests_quick.csv"
#define BLANKS " \t\r\n"

/* The folder that holds the lists. The caller frees it. */
static char *find_root(const char *folder)
{
    char *absolute = realpath(folder, NULL);
    if (!absolute)
        scl_command_fail("cannot open the suite's folder %s: %s", folder, strerror(errno));
    if (!json_string(absolute))
        scl_command_fail("the path of the suite's folder must be UTF-8");
    static const char *const places[] = {"", "/test_conformance", "/bin"};
    char *root = NULL;
    for (size_t i = 0; i < SCL_COUNT(places) && !root; i++) {
        char *list = scl_command_format("%s%s/" FULL_LIST, absolute, places[i]);
        if (access(list, R_OK) == 0)
            root = scl_command_format("%s%s", absolute, places[i]);
        free(list);
    }
    if (!root)
        scl_command_fail("%s holds no conformance suite: it has no " FULL_LIST ". Name the folder in which "
                         "OpenCL-CTS was built",
                         folder);
    free(absolute);
    return root;
}

/* A build keeps each program in its folder, and an installation has them all in one. */
static json_t *find_program(const char *root, const char *path)
{
    json_t *program = json_sprintf("%s/%s", root, path);
    if (program && access(json_string_value(program), X_OK) != 0)
        program = json_sprintf("%s/%s", root, basename(path));
    return program && access(json_string_value(program), X_OK) == 0 ? program : json_null();
}

/* `command` is a program's path from the root, and arguments. It is taken apart in place. */
static json_t *parse_command(const char *root, char *command)
{
    char *rest;
    const char *path = strtok_r(command, BLANKS, &rest);
    if (!path)
        return NULL;
    const char *slash = strrchr(path, '/');
    json_t *name = scl_text_from_bytes(path, slash ? (size_t)(slash - path) : strlen(path));
    json_t *arguments = json_array(), *patterns = json_array();
    for (const char *word; (word = strtok_r(NULL, BLANKS, &rest));) {
        if (strchr(word, '*')) {
            json_array_append_new(patterns, scl_text_from_name(word));
        } else if (strcmp(word, "all") != 0) {
            json_t *argument = scl_text_from_name(word);
            name = json_sprintf("%s%c%s", json_string_value(name), json_array_size(arguments) ? ',' : ':',
                                json_string_value(argument));
            json_array_append_new(arguments, argument);
        }
    }
    return json_pack("{so so so so}", "name", name, "program", find_program(root, path), "arguments", arguments,
                     "patterns", patterns);
}

/* A line is "[device type,] title, command". Returns an object from titles to what scl_suite_read describes. */
static json_t *read_list(const char *root, const char *name)
{
    json_t *variants = json_object();
    char *path = scl_command_format("%s/%s", root, name), *line = NULL;
    FILE *list = fopen(path, "re");
    for (size_t capacity = 0; list && getline(&line, &capacity, list) >= 0;) {
        char *comma = strrchr(line, ',');
        if (line[strspn(line, BLANKS)] == '#' || !comma)
            continue;
        *comma = '\0';
        json_object_set_new_nocheck(variants, line, parse_command(root, comma + 1));
    }
    if (list)
        fclose(list);
    free(line);
    free(path);
    return variants;
}

static bool has_member(const json_t *variants, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(variants); i++)
        if (strcmp(scl_text_of(json_array_get(variants, i), key), value) == 0)
            return true;
    return false;
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

/* The lists lag behind the suite: a new extension's program may be in none. */
static void add_unlisted(json_t *variants, char *root)
{
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *file; tree && (file = fts_read(tree));) {
        if (strcmp(file->fts_name, "CMakeFiles") == 0)
            fts_set(tree, file, FTS_SKIP);
        if (file->fts_info != FTS_F || strncmp(file->fts_name, "test_", strlen("test_")) != 0 ||
            strchr(file->fts_name, '.') || access(file->fts_path, X_OK) != 0 ||
            has_member(variants, "program", file->fts_path))
            continue;
        char *command = scl_command_format("%s", file->fts_path + strlen(root) + 1);
        json_array_append_new(variants, parse_command(root, command));
        free(command);
    }
    if (tree)
        fts_close(tree);
}

json_t *scl_suite_read(const char *folder, bool full)
{
    char *root = find_root(folder);
    json_t *listed = read_list(root, FULL_LIST), *quick = read_list(root, QUICK_LIST), *variants = json_array();
    const char *title;
    json_t *variant;
    json_object_foreach (listed, title, variant) {
        /* The quick list leaves whole programs out, so only its choice of sub-tests is taken. */
        json_t *fewer = json_object_get(json_object_get(quick, title), "patterns");
        if (!full && fewer)
            json_object_set(variant, "patterns", fewer);
        if (!has_member(variants, "name", scl_text_of(variant, "name")))
            json_array_append(variants, variant);
    }
    add_unlisted(variants, root);

    bool any_built = false;
    for (size_t i = 0; i < json_array_size(variants); i++)
        any_built |= json_is_string(json_object_get(json_array_get(variants, i), "program"));
    if (!any_built)
        scl_command_fail("%s has the suite's lists but none of its programs. Build OpenCL-CTS, and name the folder in "
                         "which it was built",
                         folder);
    free(root);
    return variants;
}
