/* Counts a launch's operations and accesses for `softcl profile`, before it runs, and without changing memory. */
#pragma once

#include "runtime/code/variant.h"

/* All of these outlast the call. */
struct scl_dry_run {
    struct scl_account *account;    /* The kernel's. */
    const struct scl_variant *real; /* It is ready. */
    struct scl_launch range;        /* With the local size that was asked for. */
    const char *block;
    uint64_t local_argument_bytes;
    unsigned units;
};

/* Counts as many of the work-items as the command asks for. Any trouble only leaves them uncounted. */
void scl_dry_run_count(const struct scl_dry_run *launch);
