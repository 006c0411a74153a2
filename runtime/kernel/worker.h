/* Runs generated code on the calling thread, with the arenas and the printed text that the thread keeps for that. */
#pragma once

#include "runtime/kernel/loader.h"

/* Some consecutive groups of a launch. */
struct scl_groups {
    const struct scl_loaded *loaded;
    const void *arguments;
    const struct scl_launch *range;
    uint64_t first, count;
    uint64_t local_argument_bytes;
    const struct scl_reach *reaches; /* As in struct scl_worker. */
    const struct scl_family *family; /* NULL for the initialiser. */
    bool flush_denormals;
};

/* Runs the groups, and writes what they print to standard output. Returns NULL, or why they failed. */
const char *scl_worker_run(const struct scl_groups *groups);
