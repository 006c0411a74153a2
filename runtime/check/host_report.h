/* How reports name the application's calls, and the reports that are about the application itself. Thread-safe. */
#pragma once

#include "abi/bug_kinds.h"
#include "abi/record.h"

#include <stdio.h>

/* A call of runtime/check/calls.h, and what it has to do with the bug. */
struct scl_mention {
    uint32_t call;
    const char *note;
};

struct scl_host_bug {
    enum scl_bug kind;
    uint32_t call;                /* Where the report points. */
    struct scl_mention others[4]; /* Those whose call is 0 are left out. */
    const char *detail;           /* A line, or NULL. */
};

/* Does nothing unless the kind is looked for. Reports are of one bug if they agree in their kind, their message, their
 * call and the first of the others, so numbers that vary belong in the detail. */
void scl_host_report(const struct scl_host_bug *bug, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a note with the call's backtrace to the text and to the record of a report. */
void scl_host_report_mention(FILE *out, struct scl_record *report, struct scl_mention mention);

/* Likewise names the test that made the call, if any did. */
void scl_host_report_test(FILE *out, struct scl_record *report, uint32_t call);
