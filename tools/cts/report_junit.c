/* Results as JUnit XML, which CI systems show. */
#include "tools/cts/report.h"
#include "tools/cts/results.h"
#include "tools/text.h"

#include <string.h>

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    scl_text_write_markup(out, value);
    fputc('"', out);
}

static void write_case(FILE *out, const char *program, const json_t *test)
{
    static const char *const elements[SCL_OUTCOME_COUNT + 1] = {[SCL_SKIP] = "skipped",
                                                                [SCL_FAIL] = "failure",
                                                                [SCL_CRASH] = "error",
                                                                [SCL_TIMEOUT] = "error",
                                                                [SCL_NOT_RUN] = "error"};
    const char *element = elements[scl_outcome_of(test)];
    fputs("<testcase", out);
    write_attribute(out, "classname", program);
    write_attribute(out, "name", basename(scl_text_of(test, "name")));
    fprintf(out, " time=\"%.2f\">", json_number_value(json_object_get(test, "seconds")));
    if (element) {
        fprintf(out, "<%s", element);
        write_attribute(out, "type", scl_text_of(test, "outcome"));
        write_attribute(out, "message", scl_text_of(test, "detail"));
        fputc('>', out);
        if (*scl_text_of(test, "suite_fault")) {
            fputs(SCL_REPORT_SUITE_FAULT, out);
            scl_text_write_markup(out, scl_text_of(test, "suite_fault"));
            fputc('\n', out);
        }
        scl_text_write_markup(out, scl_text_of(test, "command"));
        fputc('\n', out);
        scl_text_write_markup(out, scl_text_of(test, "log"));
        fprintf(out, "</%s>", element);
    }
    fputs("</testcase>\n", out);
}

static void write_program(FILE *out, const char *program, const json_t *tests)
{
    struct scl_tally tally = scl_tally_all(tests);
    fputs("<testsuite", out);
    write_attribute(out, "name", program);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.2f\">\n", tally.total,
            tally.counts[SCL_FAIL], tally.counts[SCL_CRASH] + tally.counts[SCL_TIMEOUT] + tally.counts[SCL_NOT_RUN],
            tally.counts[SCL_SKIP], tally.seconds);
    for (size_t i = 0; i < json_array_size(tests); i++)
        write_case(out, program, json_array_get(tests, i));
    fputs("</testsuite>\n", out);
}

void scl_report_junit(FILE *out, const json_t *results, const json_t *differences)
{
    (void)differences;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"OpenCL conformance suite\">\n", out);
    json_t *programs = scl_results_by_program(results), *tests;
    const char *program;
    json_object_foreach (programs, program, tests)
        write_program(out, program, tests);
    json_decref(programs);

    /* A CI system would show a file without failures as a pass. */
    const char *shortfall = scl_results_shortfall(results);
    if (shortfall) {
        tests = json_pack("[{ss ss si ss}]", "name", "complete", "outcome", scl_outcome_names[SCL_NOT_RUN], "seconds",
                          0, "detail", shortfall);
        write_program(out, "run", tests);
        json_decref(tests);
    }
    fputs("</testsuites>\n", out);
}
