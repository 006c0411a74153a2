/* Finds which lines of their kernels the threads are at, a thousand times a second. Thread-safe. */
#pragma once

#include "abi/lines.h"
#include "runtime/base/fork.h"
#include "runtime/diagnose/profiler/exchange.h"

/* A variant's code, and where its samples go. Constant. */
struct scl_sampled_code {
    struct scl_sheet *sheet; /* Mapped. */
    size_t sheet_bytes;
    uintptr_t entry;
    size_t row_count; /* Two at least. */
    struct scl_line_row rows[];
};

/* These go around the calling thread's run of the code. No signal of the sampler's reaches it outside them. The first
 * returns what to give the second, which is NULL if the thread cannot be sampled. */
struct scl_sampled_thread *scl_sampling_begin(const struct scl_sampled_code *code, struct scl_worker *worker);
void scl_sampling_end(struct scl_sampled_thread *thread);

extern const struct scl_fork_handlers scl_sampling_fork_handlers;
