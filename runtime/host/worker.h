/* Runs generated code, with the arenas and the stack that it needs. */
#pragma once

#include "runtime/loader/loader.h"
#include "runtime/process/fault.h"

/* Watches one run of a launch, on each thread that takes part. */
struct scl_run_observer {
    void *state;
    const struct scl_span *spans; /* As in struct scl_worker. */

    /* These go around each call of the entry point. The first returns false without memory. */
    bool (*enter)(void *state, struct scl_worker *worker);
    void (*leave)(void *state, bool has_ended_well);
};

/* Some consecutive groups of a launch. */
struct scl_groups {
    const struct scl_loaded *loaded;
    const void *arguments;
    const struct scl_launch *range;
    uint64_t first, count;
    uint64_t local_argument_bytes;
    const struct scl_span *spans;             /* As in struct scl_worker. */
    const struct scl_device_enqueue *enqueue; /* NULL for the initialiser. */
    uint64_t deadline_ns;                     /* By scl_clock_now_ns, or 0. */
    const struct scl_run_observer *observer;  /* NULL unless the code is checked. */
    uint64_t shuffle_key;                     /* Under SOFTCL_SHUFFLE, where these are all the groups. Else 0. */
    struct scl_runner *runner;                /* NULL unless a dispatcher hands the groups out. */
    struct scl_counter *counter;              /* NULL unless the code is counted. */
    bool shuffles_lanes;                      /* As in struct scl_mode. */
    bool flush_denormals;
};

struct scl_failure {
    struct scl_abort aborted; /* With no cause, a work-item reached a trap. */
    uint64_t group;           /* That was running. */
    struct scl_span local, private;
};

/* How much of its own stack an application's thread needs to run the code itself, or SCL_STACK_ANY if it must not. */
size_t scl_worker_stack_bytes(const struct scl_code *code);

/* Runs the groups, through a proxy thread if this thread cannot, and writes what they print to standard output. Returns
 * false, and sets `failure`, if they fail. */
bool scl_worker_run(const struct scl_groups *groups, struct scl_failure *failure);
