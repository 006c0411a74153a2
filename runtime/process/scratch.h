/* The memory that a kernel works in: its stack and its arenas, each with an unmapped guard at both ends.
 *
 * A thread keeps its small regions for its next kernel, which then gets them in a few nanoseconds. Large ones wait in
 * one pool, from which any thread can give them back to the system. Thread-safe.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/base/list.h"

/* A multiple of every page size. */
#define SCL_SCRATCH_GUARD_BYTES ((size_t)64 << 10)

enum scl_scratch_kind { SCL_SCRATCH_STACK, SCL_SCRATCH_LOCAL, SCL_SCRATCH_PRIVATE, SCL_SCRATCH_KIND_COUNT };

/* This lies outside the region, so that a kernel that overruns an array cannot reach it. */
struct scl_scratch {
    char *start;
    size_t bytes;
    enum scl_scratch_kind kind;
    struct scl_link in_pool;
};

/* Returns a region of more than `bytes`, with any contents, or NULL without memory. A thread borrows only one of each
 * kind at a time. */
struct scl_scratch *scl_scratch_borrow(enum scl_scratch_kind kind, size_t bytes);

/* Accepts NULL. */
void scl_scratch_return(struct scl_scratch *scratch);

/* Unmaps the large regions that nobody has borrowed. */
void scl_scratch_trim(void);

extern const struct scl_fork_handlers scl_scratch_fork_handlers;
