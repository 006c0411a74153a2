/* The sub-tests that a run will start. */
#include "tools/cts/selection.h"

#include "tools/command.h"
#include "tools/cts/suite.h"
#include "tools/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program for conversions is one sub-test of numbered cases, and takes a first number and a count. The last part
 * takes no count, so that it covers any cases that the suite gains. */
enum { CONVERSION_CASES = 1045, CONVERSIONS_IN_A_PART = 10 };

enum { LISTING_MS = 60000, LISTING_BYTES = 1 << 20 };

struct planner {
    struct scl_selection *selection;
    const struct scl_cts_options *options;
    json_t *environment;
    bool is_softcl;
    json_t *listings; /* From programs to their sub-tests. */
    size_t chosen_count, capacity;
};

/* Returns the names, or none if the program did not list them properly. */
static json_t *list_subtests(const char *program, json_t *environment)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        scl_command_fail("cannot make a pipe: %s", strerror(errno));
    const struct scl_invocation invocation = {program, json_pack("[s]", "--list"), .environment = environment};
    pid_t child = scl_process_start(&invocation, ends[1], NULL);
    close(ends[1]);

    char *text = scl_command_allocate(LISTING_BYTES), *rest;
    size_t bytes = 0;
    ssize_t got = 1;
    while (got > 0 && bytes < LISTING_BYTES && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, LISTING_MS) > 0) {
        got = read(ends[0], text + bytes, LISTING_BYTES - bytes);
        bytes += got > 0 ? (size_t)got : 0;
    }
    close(ends[0]);
    if (got != 0)
        kill(child, SIGTERM);
    int status = -1;
    waitpid(child, &status, 0);

    json_t *names = json_array();
    for (char *line = strtok_r(text, "\r\n", &rest); line && status == 0; line = strtok_r(NULL, "\r\n", &rest))
        if (line[0] == '\t')
            json_array_append_new(names, scl_text_from_bytes(line + 1, strlen(line + 1)));
    free(text);
    return names;
}

static bool is_chosen(struct planner *planner, const char *name)
{
    const struct scl_cts_options *options = planner->options;
    if ((options->only && regexec(&options->only_pattern, name, 0, NULL, 0) != 0) ||
        (options->skip && regexec(&options->skip_pattern, name, 0, NULL, 0) == 0))
        return false;
    return planner->chosen_count++ % options->shard_count == options->shard - 1;
}

static struct scl_invocation invocation_for(const struct planner *planner, const json_t *variant, json_t *selector,
                                            const struct scl_demands *demands)
{
    struct scl_invocation invocation = {scl_text_of(variant, "program"), json_array(), planner->environment,
                                        demands->needs_one_cpu};
    if (!planner->options->full)
        json_array_append_new(invocation.arguments, json_string("-w"));
    json_array_extend(invocation.arguments, json_object_get(variant, "arguments"));
    json_array_extend(invocation.arguments, selector);
    /* Some programs look for their options only at the end of the line. */
    for (int i = 0; i < planner->options->extra_count; i++)
        json_array_append_new(invocation.arguments, scl_text_from_name(planner->options->extra_arguments[i]));
    if (demands->settings) {
        invocation.environment = json_copy(planner->environment);
        json_object_update(invocation.environment, demands->settings);
    }
    return invocation;
}

/* `selector` is the arguments that choose the sub-test. */
static void add(struct planner *planner, const json_t *variant, const char *label, const char *verdict_key,
                json_t *selector)
{
    struct scl_selection *selection = planner->selection;
    char *name = scl_command_format("%s/%s", scl_text_of(variant, "name"), label);
    if (!is_chosen(planner, name)) {
        free(name);
        return;
    }
    if (selection->count == planner->capacity) {
        planner->capacity = 2 * planner->capacity + 256;
        selection->subtests = reallocarray(selection->subtests, planner->capacity, sizeof *selection->subtests);
        if (!selection->subtests)
            scl_command_fail("out of memory");
    }
    struct scl_demands demands = scl_demands_of(name, planner->options, planner->is_softcl);
    selection->subtests[selection->count++] =
        (struct scl_subtest){name, verdict_key, demands, invocation_for(planner, variant, selector, &demands)};
}

static void add_conversions(struct planner *planner, const json_t *variant, const char *verdict_key)
{
    for (int first = 0; first < CONVERSION_CASES; first += CONVERSIONS_IN_A_PART) {
        json_t *selector = json_pack("[o]", json_sprintf("%d", first));
        if (first + CONVERSIONS_IN_A_PART < CONVERSION_CASES)
            json_array_append_new(selector, json_sprintf("%d", CONVERSIONS_IN_A_PART));
        char label[32];
        snprintf(label, sizeof label, "from_%04d", first);
        add(planner, variant, label, verdict_key, selector);
    }
}

static bool matches_any(const json_t *patterns, const char *name)
{
    bool matches = json_array_size(patterns) == 0;
    for (size_t i = 0; i < json_array_size(patterns); i++)
        matches |= fnmatch(json_string_value(json_array_get(patterns, i)), name, 0) == 0;
    return matches;
}

static void add_variant(struct planner *planner, const json_t *variant)
{
    const char *program = scl_text_of(variant, "program");
    if (!json_object_get(planner->listings, program))
        json_object_set_new(planner->listings, program, list_subtests(program, planner->environment));
    const json_t *names = json_object_get(planner->listings, program);
    /* A program that cannot even list its sub-tests must show as a failure, with a log. */
    if (json_array_size(names) == 0)
        add(planner, variant, "list", "", json_pack("[s]", "--list"));

    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (strcmp(name, "conversions") == 0 && json_array_size(names) == 1)
            add_conversions(planner, variant, name);
        else if (matches_any(json_object_get(variant, "patterns"), name))
            add(planner, variant, name, name, json_pack("[s]", name));
    }
}

void scl_selection_make(struct scl_selection *selection, const struct scl_cts_options *options, json_t *environment,
                        bool is_softcl)
{
    *selection = (struct scl_selection){.not_built = json_array()};
    struct planner planner = {selection, options, environment, is_softcl, json_object(), 0, 0};
    json_t *variants = scl_suite_read(options->suite, options->full);
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        if (json_is_string(json_object_get(variant, "program")))
            add_variant(&planner, variant);
        else
            json_array_append(selection->not_built, json_object_get(variant, "name"));
    }
}
