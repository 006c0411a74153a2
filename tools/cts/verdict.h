/* Decides how a sub-test went. */
#pragma once

#include "tools/cts/selection.h"

struct scl_ending {
    int wait_status;
    bool timed_out;
    uint64_t peak_bytes;
    uint64_t exceeded_bytes; /* If not 0, it was stopped for taking more memory than this. */
    double seconds, cpu_seconds;
    const char *log_path, *verdict_path;
};

/* Returns the sub-test's entry for the results. Its "device" is what the log says of that, if anything. */
json_t *scl_verdict_reach(const struct scl_subtest *subtest, const struct scl_ending *ending);
