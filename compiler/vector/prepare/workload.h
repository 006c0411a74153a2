/* What a kernel spends its time on, as far as that decides its gang. */
#pragma once

#include "compiler/lower/lowering.h"

enum {
    SCL_MOST_PARTS = 4,              /* That a gang is given unasked. */
    SCL_MOST_GANG_OPERATIONS = 3000, /* Past this, more parts cost more in compilation and instruction cache. */
};

struct scl_workload {
    unsigned operations; /* Instructions, without those that cost nothing. */
    bool has_loop, has_divergent_loop;
    unsigned carried_words; /* The most 32-bit words that a work-item takes round one loop. */

    /* These count only what is in loops. */
    unsigned gathers;     /* Scatters too. */
    unsigned own_rows;    /* Accesses for which each lane keeps cache lines of its own in use. */
    unsigned shared_rows; /* Loads of a vector that the rows above and below would load as well. */
    unsigned atomics;
    unsigned streamed_words; /* What a work-item moves to or from global memory, side by side with its neighbours. */
    bool streams_out;        /* Some of that is stored. */

    /* Each innermost loop walks a stretch of memory whose length differs between lanes, and does little else. */
    bool walks_ragged_rows;
};

/* Requires: the width is chosen, and the item function is in the form that the analysis needs. */
struct scl_workload scl_workload_measure(struct scl_lowering *lowering);

/* Whether an instruction usually leaves no trace in the machine code. */
bool scl_workload_is_free(LLVMValueRef instruction);
