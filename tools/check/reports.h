/* The reports that checked processes left in a folder. Errors fail the command. */
#pragma once

#include "abi/bug_kinds.h"
#include "abi/record.h"
#include "runtime/check/exchange.h"

#include <stdio.h>

struct scl_report {
    struct scl_bytes record; /* Of enum scl_report_tag. */
    const char *kind;
    bool is_error, is_suppressed;
};

struct scl_reports {
    struct scl_report *list; /* Each bug once: errors first, by file and line. */
    size_t count;
    uint64_t launch_count;
};

/* The kind that has this name in any case, or NULL. */
const struct scl_bug_kind *scl_reports_find_kind(const char *name);

/* Makes a folder for them, and returns its path. */
char *scl_reports_open(void);

/* Reads the folder, and removes it. */
struct scl_reports scl_reports_close(const char *folder);

void scl_reports_write_sarif(const struct scl_reports *reports, FILE *file);

/* Opens the file for that, or standard output for "-". Fails the command rather than replace any other kind of file. */
FILE *scl_reports_open_sarif(const char *path);
