/* The whole of a worker, for the host functions that generated code calls. Only its own thread uses it. */
#pragma once

#include "abi/kernel.h"
#include "runtime/host/output.h"

/* For how long a group has been spinning. */
struct scl_stall {
    uint64_t group, since_ns, next_ns;
    uint32_t calls;
};

struct scl_worker_state {
    struct scl_worker shared;
    const struct scl_groups *groups; /* Those that are running. */
    struct scl_fibers *fibers;       /* Those that are running, or NULL. */
    struct scl_output output;
    struct scl_stall stall;
};

static inline struct scl_worker_state *scl_worker_state(struct scl_worker *worker)
{
    return (struct scl_worker_state *)worker;
}
