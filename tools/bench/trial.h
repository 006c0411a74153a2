/* Runs one kernel on one driver, in a process of its own, so that no driver meets another or ends the benchmark. */
#pragma once

#include "tools/bench/case.h"

/* In memory that the process shares. */
struct scl_trial {
    char platform[64];
    char trouble[160];      /* Empty if all went well. */
    double first_result_ms; /* From the source to the end of the first launch. */
    double run_ms;          /* A launch and its wait: the median, or the mean of the early ones. */
    char outputs[];
};

struct scl_trial_plan {
    enum {
        SCL_TRIAL_REFERENCE, /* Runs just once, on softcl's scalar engine. */
        SCL_TRIAL_STEADY,    /* Times launches for about `seconds`, after as long again to warm up. */
        SCL_TRIAL_EARLY,     /* Times launches 2 to 10. */
        SCL_TRIAL_ONCE,      /* Times the first launch. */
    } kind;
    double seconds;
    const char *cache; /* A folder for the drivers' caches, or NULL to turn them off. */
};

struct scl_trial *scl_trial_run(const struct scl_case *benchmark, const char *library, struct scl_trial_plan plan);
void scl_trial_destroy(struct scl_trial *trial, const struct scl_case *benchmark);
