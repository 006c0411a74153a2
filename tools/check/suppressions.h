/* A file of rules that silence reports. Errors fail the command. */
#pragma once

#include "tools/check/reports.h"

struct scl_suppression {
    struct scl_suppression *next;
    const char *path;
    size_t number;                           /* Of its line there. */
    const char *kind, *kernel, *file, *line; /* Patterns. */
    size_t match_count;
};

/* Adds the file's rules to the end of the list. */
void scl_suppressions_read(struct scl_suppression **list, const char *path);

/* Whether a rule matches the report. The first that does counts it. */
bool scl_suppressions_match(struct scl_suppression *list, const struct scl_report *report);
