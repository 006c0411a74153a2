/* Runs generated code on the calling thread, with the arenas and the printed text that the thread keeps for that. */
#pragma once

#include "runtime/kernel/loader.h"
#include "runtime/process/fault.h"

/* Some consecutive groups of a launch. */
struct scl_groups {
    const struct scl_loaded *loaded;
    const void *arguments;
    const struct scl_launch *range;
    uint64_t first, count;
    uint64_t local_argument_bytes;
    const struct scl_reach *reaches;   /* As in struct scl_worker. */
    const struct scl_family *family;   /* NULL for the initialiser. */
    uint64_t deadline_ns;              /* By scl_clock_now_ns, or 0. */
    struct scl_inspection *inspection; /* NULL unless the code is checked. */
    uint64_t shuffle_key;              /* Under SOFTCL_SHUFFLE, where these are all the groups. Else 0. */
    bool flush_denormals;
};

struct scl_failure {
    struct scl_escape escape; /* With no cause, a work-item reached a trap. */
    uint64_t group;           /* That was running. */
    struct scl_reach local, private;
};

/* Runs the groups, and writes what they print to standard output. Returns false, and sets `failure`, if they fail. */
bool scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure);
