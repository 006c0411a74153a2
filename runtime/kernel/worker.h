/* What each thread keeps for running kernels: arenas, and what they have printed. It lives as long as the thread. */
#pragma once

#include "builtins/abi.h"

#include <stddef.h>

/* The stack that the host's side of printf needs, on top of a kernel's own. */
#define SCL_WORKER_SPARE_STACK_BYTES ((size_t)256 << 10)

/* Returns the calling thread's worker, with arenas of at least these sizes and no fault, or NULL without memory. */
struct scl_worker *scl_worker_prepare(uint64_t local_bytes, uint64_t private_bytes);

/* Writes to standard output what the worker's kernels have printed. */
void scl_worker_deliver_output(struct scl_worker *worker);
