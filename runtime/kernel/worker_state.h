/* The whole of a worker, for the host functions that generated code calls. Only its own thread uses it. */
#pragma once

#include "builtins/abi.h"
#include "runtime/kernel/output.h"

struct scl_worker_state {
    struct scl_worker shared;
    const struct scl_groups *groups; /* Those that are running. */
    struct scl_fibers *fibers;       /* Those that are running, or NULL. */
    struct scl_output output;
};

static inline struct scl_worker_state *scl_worker_state(struct scl_worker *worker)
{
    return (struct scl_worker_state *)worker;
}
