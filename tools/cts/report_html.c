/* Results as one page, which has no script and loads nothing. */
#include "tools/cts/report.h"
#include "tools/cts/results.h"
#include "tools/text.h"

#include "abi/count.h"

#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>OpenCL conformance suite results</title>\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em; color: #1f2328 }\n"
    "h1 { font-size: 1.5em } h2 { font-size: 1.15em; margin-top: 1.8em }\n"
    ".headline { padding: .7em 1em; border-radius: 6px; color: #fff; font-weight: 600; background: #b3261e }\n"
    ".headline.green { background: #1a7f37 }\n"
    "table { border-collapse: collapse; width: 100% }\n"
    "th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #d8dee4 }\n"
    "td { overflow-wrap: anywhere } th { white-space: nowrap } .number { text-align: right; white-space: nowrap }\n"
    "pre { background: #f3f5f7; padding: .7em; max-height: 30em; overflow: auto; white-space: pre-wrap;"
    " overflow-wrap: anywhere; font-size: 13px }\n"
    "summary { cursor: pointer; overflow-wrap: anywhere } li { overflow-wrap: anywhere } ul { margin: .3em 0 }\n"
    ".pass { color: #1a7f37 } .skip { color: #59636e }\n"
    ".fail, .crash, .timeout, .not-run, .regression { color: #b3261e; font-weight: 600 }\n"
    "</style>\n<h1>OpenCL conformance suite results</h1>\n";

static void write_element(FILE *out, const char *element, const char *text)
{
    fprintf(out, "<%s>", element);
    scl_text_write_markup(out, text);
    fprintf(out, "</%s>", element);
}

static void write_facts(FILE *out, const json_t *results)
{
    static const char *const keys[] = {"device", "driver",    "mode",     "note",   "started",     "suite",    "only",
                                       "skip",   "arguments", "settings", "shards", "shard_count", "not_built"};
    bool is_sharded = json_integer_value(json_object_get(results, "shard_count")) > 1;
    fputs("<table>\n", out);
    for (size_t i = 0; i < SCL_COUNT(keys); i++) {
        const json_t *value = json_object_get(results, keys[i]);
        bool is_empty = !json_string_length(value) && !json_array_size(value) && !json_object_size(value);
        if (strncmp(keys[i], "shard", strlen("shard")) == 0 ? !is_sharded : is_empty)
            continue;
        char *dumped = json_dumps(value, JSON_ENCODE_ANY);
        fprintf(out, "<tr><th>%s</th>", keys[i]);
        write_element(out, "td", json_is_string(value) ? json_string_value(value) : dumped);
        fputs("</tr>\n", out);
        free(dumped);
    }
    fputs("</table>\n", out);
}

static void write_title(FILE *out, const json_t *test, const char *name)
{
    const char *outcome = scl_text_of(test, "outcome"); /* Loading has checked that it is one of our own words. */
    fprintf(out, "<span class=\"%s\">%s</span> ", outcome, outcome);
    scl_text_write_markup(out, name);
    fputs(" <span class=\"skip\">(", out);
    scl_text_write_duration(out, json_number_value(json_object_get(test, "seconds")));
    fputs(*scl_text_of(test, "detail") ? ", " : "", out);
    scl_text_write_markup(out, scl_text_of(test, "detail"));
    const char *limits = scl_text_of(json_object_get(test, "settings"), "SOFTCL_LIMITS");
    fputs(*limits ? ", with " : "", out);
    scl_text_write_markup(out, limits);
    fputs(json_object_get(test, "cpus") ? ", on one CPU" : "", out);
    fputs(")</span>", out);
    if (*scl_text_of(test, "suite_fault")) {
        fputs("<br>" SCL_REPORT_SUITE_FAULT, out);
        scl_text_write_markup(out, scl_text_of(test, "suite_fault"));
    }
}

static void write_with_log(FILE *out, const json_t *test, const char *name)
{
    fputs("<details><summary>", out);
    write_title(out, test, name);
    fputs("</summary>", out);
    if (*scl_text_of(test, "command"))
        write_element(out, "pre", scl_text_of(test, "command"));
    write_element(out, "pre", scl_text_of(test, "log"));
    fputs("</details>\n", out);
}

static void write_differences(FILE *out, const json_t *differences)
{
    fputs("<h2>Against the baseline</h2>\n", out);
    if (json_array_size(differences) == 0) {
        fputs("<p>Nothing differs.</p>\n", out);
        return;
    }
    fputs("<table>\n<tr><th>sub-test</th><th>baseline</th><th>now</th><th></th></tr>\n", out);
    for (size_t i = 0; i < json_array_size(differences); i++) {
        const json_t *difference = json_array_get(differences, i);
        fputs("<tr>", out);
        write_element(out, "td", scl_text_of(difference, "name"));
        write_element(out, "td", scl_text_of(difference, "before"));
        write_element(out, "td", scl_text_of(difference, "after"));
        fprintf(out, "<td class=\"regression\">%s</td></tr>\n",
                json_is_true(json_object_get(difference, "regression")) ? "regression" : "");
    }
    fputs("</table>\n", out);
}

static void write_program(FILE *out, const char *program, const json_t *tests)
{
    fputs("<tr><td><details>", out);
    write_element(out, "summary", program);
    fputs("<ul>\n", out);
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        fputs("<li>", out);
        (scl_outcome_of(test) == SCL_SKIP ? write_with_log : write_title)(out, test,
                                                                          basename(scl_text_of(test, "name")));
        fputs("</li>\n", out);
    }
    fputs("</ul></details></td>", out);
    struct scl_tally tally = scl_tally_all(tests);
    for (enum scl_outcome outcome = SCL_PASS; outcome < SCL_OUTCOME_COUNT; outcome++)
        fprintf(out, "<td class=\"number %s\">%.0zu</td>", scl_outcome_names[outcome], tally.counts[outcome]);
    fputs("<td class=\"number\">", out);
    scl_text_write_duration(out, tally.seconds);
    fputs("</td></tr>\n", out);
}

void scl_report_html(FILE *out, const json_t *results, const json_t *differences)
{
    fprintf(out, "%s<p class=\"headline%s\">", head, scl_report_is_green(results) ? " green" : "");
    scl_report_headline(out, results);
    fputs("</p>\n", out);
    write_facts(out, results);

    json_t *tests = json_object_get(results, "tests");
    fputs(scl_tally_all(tests).failures ? "<h2>Failures</h2>\n" : "", out);
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (scl_outcome_is_failure(scl_outcome_of(json_array_get(tests, i))))
            write_with_log(out, json_array_get(tests, i), scl_text_of(json_array_get(tests, i), "name"));

    if (differences)
        write_differences(out, differences);

    fputs("<h2>Programs</h2>\n<table>\n<tr><th>program</th>", out);
    for (enum scl_outcome outcome = SCL_PASS; outcome < SCL_OUTCOME_COUNT; outcome++)
        fprintf(out, "<th class=\"number\">%s</th>", scl_outcome_names[outcome]);
    fputs("<th class=\"number\">time</th></tr>\n", out);
    json_t *programs = scl_results_by_program(results);
    const char *program;
    json_object_foreach (programs, program, tests)
        write_program(out, program, tests);
    json_decref(programs);
    fputs("</table>\n</html>\n", out);
}
