/* Runs one kernel on one driver, in a process of its own, so that no driver meets another or ends the benchmark. */
#pragma once

#include "tools/bench/case.h"

/* In memory that the process shares. */
struct scl_trial {
    char platform[64];
    char trouble[160];      /* Empty if all went well. */
    double first_result_ms; /* From the source to the end of the first launch. */
    double run_ms;          /* The median of a launch and its wait. */
    char outputs[];
};

/* Times launches for about `seconds`, after as long again to warm up. With 0, runs just once, on softcl's scalar
 * engine, for a reference. */
struct scl_trial *scl_trial_run(const struct scl_case *benchmark, const char *library, double seconds);
void scl_trial_destroy(struct scl_trial *trial, const struct scl_case *benchmark);
