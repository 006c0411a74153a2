/* Makes a loop of a cycle of blocks, with a new header that chooses where each trip starts. */
#pragma once

#include "compiler/ir/table.h"

struct scl_cycle_block {
    LLVMBasicBlockRef ref;
    bool is_entry;    /* The edges into it from outside the cycle are to lead through the header. */
    bool is_cut;      /* So are those from inside. */
    bool waits_first; /* An edge from outside gets here only after an empty trip. */
};

struct scl_cycle {
    struct scl_cycle_block *blocks;
    unsigned count;
};

/* Returns the new blocks. Adds to `variables` the allocas that now stand in for values, to be promoted. */
struct scl_values scl_dispatch_add(struct scl_unit *unit, const struct scl_cycle *cycle, struct scl_values *variables);
