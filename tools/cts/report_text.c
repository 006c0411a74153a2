/* The summary on standard output. */
#include "tools/cts/pool.h"
#include "tools/cts/report.h"
#include "tools/cts/results.h"
#include "tools/text.h"

#include <string.h>

bool scl_report_is_green(const json_t *results)
{
    return !scl_results_shortfall(results) && scl_tally_all(json_object_get(results, "tests")).failures == 0;
}

static void write_counts(FILE *out, const struct scl_tally *tally)
{
    for (enum scl_outcome outcome = SCL_PASS; outcome < SCL_OUTCOME_COUNT; outcome++)
        if (outcome == SCL_PASS || tally->counts[outcome])
            fprintf(out, "%s%zu %s", outcome == SCL_PASS ? "" : ", ", tally->counts[outcome],
                    scl_outcome_names[outcome]);
}

void scl_report_headline(FILE *out, const json_t *results)
{
    struct scl_tally tally = scl_tally_all(json_object_get(results, "tests"));
    const char *shortfall = scl_results_shortfall(results);
    fputs(tally.failures ? "FAILED: " : shortfall ? "INCOMPLETE: " : "PASSED: ", out);
    write_counts(out, &tally);
    if (shortfall)
        fprintf(out, "; %s", shortfall);
}

static void write_failures(FILE *out, const json_t *tests, const char *log_folder)
{
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        if (!scl_outcome_is_failure(scl_outcome_of(test)))
            continue;
        fprintf(out, "%s %s: %s\n", scl_text_of(test, "outcome"), scl_text_of(test, "name"),
                scl_text_of(test, "detail"));
        if (*scl_text_of(test, "suite_fault"))
            fprintf(out, "    cause:  " SCL_REPORT_SUITE_FAULT "%s\n", scl_text_of(test, "suite_fault"));
        char *log = log_folder ? scl_pool_log_path(log_folder, scl_text_of(test, "name")) : NULL;
        fprintf(out, "    log:    %s\n    repeat: %s\n\n", log ? log : "in results.html", scl_text_of(test, "command"));
        free(log);
    }
}

static void write_programs(FILE *out, const json_t *results)
{
    json_t *programs = scl_results_by_program(results), *tests;
    const char *name;
    int width = 0;
    json_object_foreach (programs, name, tests)
        width = (int)strlen(name) > width ? (int)strlen(name) : width;
    json_object_foreach (programs, name, tests) {
        struct scl_tally tally = scl_tally_all(tests);
        fprintf(out, "%-*s  ", width, name);
        write_counts(out, &tally);
        fputs(" in ", out);
        scl_text_write_duration(out, tally.seconds);
        if (tally.limited)
            fprintf(out, "; %zu with lower limits", tally.limited);
        fputc('\n', out);
    }
    json_decref(programs);

    const json_t *not_built = json_object_get(results, "not_built");
    for (size_t i = 0; i < json_array_size(not_built); i++) {
        const char *missing = json_string_value(json_array_get(not_built, i));
        fprintf(out, "%s%s%s", i ? " " : "listed by the suite, but not built: ", missing ? missing : "",
                i + 1 == json_array_size(not_built) ? "\n" : "");
    }
}

static void write_differences(FILE *out, const json_t *differences)
{
    size_t regressions = 0;
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(differences); i++) {
        const json_t *difference = json_array_get(differences, i);
        bool is_regression = json_is_true(json_object_get(difference, "regression"));
        regressions += is_regression;
        fprintf(out, "%s %s: %s -> %s\n", is_regression ? "regression" : "changed   ", scl_text_of(difference, "name"),
                scl_text_of(difference, "before"), scl_text_of(difference, "after"));
    }
    fprintf(out, "against the baseline: %zu changed, of which %zu regressed\n", json_array_size(differences),
            regressions);
}

void scl_report_text(FILE *out, const json_t *results, const json_t *differences, const char *log_folder)
{
    write_failures(out, json_object_get(results, "tests"), log_folder);
    write_programs(out, results);
    if (differences)
        write_differences(out, differences);
    fputc('\n', out);
    scl_report_headline(out, results);
    fputc('\n', out);
}
