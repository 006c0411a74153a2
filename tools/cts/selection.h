/* The sub-tests that a run will start. */
#pragma once

#include "tools/cts/demands.h"
#include "tools/cts/process.h"

struct scl_subtest {
    char *name;              /* Unique in the suite, such as "basic/hiloeo". */
    const char *verdict_key; /* What the program calls it. */
    struct scl_demands demands;
    struct scl_invocation invocation;
};

struct scl_selection {
    struct scl_subtest *subtests; /* In the suite's order. */
    size_t count;
    json_t *not_built; /* The names in the suite's lists that have no program here. */
};

/* Asks each program for its sub-tests, and keeps those that the options choose. `environment` is for all of them. */
void scl_selection_make(struct scl_selection *selection, const struct scl_cts_options *options, json_t *environment,
                        bool is_softcl);
