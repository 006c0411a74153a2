/* A file of rules that silence reports. Errors fail the command. */
#pragma once

#include "tools/check/reports.h"

struct scl_suppression {
    struct scl_suppression *next;
    const char *path;
    size_t number;                           /* Of its line there. */
    const char *kind, *kernel, *file, *line; /* Patterns. The last may be a fingerprint, after an @. */
    size_t match_count;
};

/* Adds the file's rules to the end of the list. */
void scl_suppressions_read(struct scl_suppression **list, const char *path);

/* Whether a rule matches the report. The first that does counts it. */
bool scl_suppressions_match(struct scl_suppression *list, const struct scl_report *report);

/* Makes sure, before the program runs, that the file can be written and holds nothing but rules. */
void scl_suppressions_prepare(const char *path);

/* Adds a rule to the file for each report that neither it nor another file silences. */
void scl_suppressions_write(const struct scl_reports *reports, const char *path);
