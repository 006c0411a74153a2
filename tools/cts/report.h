/* The forms in which results are shown. `differences` is from scl_results_compare, or NULL without a baseline. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#define SCL_REPORT_SUITE_FAULT "A known fault of the suite. "

/* Whether nothing failed and nothing is missing. */
bool scl_report_is_green(const json_t *results);

/* One line without its newline, such as "FAILED: 12 pass, 1 crash". It holds no text from the results. */
void scl_report_headline(FILE *out, const json_t *results);

/* `log_folder` is the run's output folder, or NULL if the full logs are elsewhere. */
void scl_report_text(FILE *out, const json_t *results, const json_t *differences, const char *log_folder);

void scl_report_junit(FILE *out, const json_t *results, const json_t *differences);
void scl_report_html(FILE *out, const json_t *results, const json_t *differences);
