/* Finds what a gang must remember from one side of a barrier to the other. */
#pragma once

#include "compiler/vector/vector.h"

struct scl_liveness {
    struct scl_analysis analysis; /* Of the gang function, with a group's gangs as its lanes. */
    bool *resumes;                /* For each block, whether it starts just after a barrier. */
    struct scl_values *live;      /* For each such block, the values that are needed from before it. */
    struct scl_values values;     /* All of those, each once, and the next. */
    struct scl_map long_lived;    /* Those that are live across too many barriers to be listed at each. */
};

/* Changes the gang function: each barrier gives way to the start of a block, private variables move to the start of
 * the private arena, whose parameter now stands for the gang's own share, and what is cheap to compute from the
 * parameters is computed again where it is used. */
struct scl_liveness scl_liveness_find(struct scl_lowering *lowering);

/* Sets aside space in each gang's share of the private arena, and returns its offset. */
uint64_t scl_liveness_reserve(struct scl_lowering *lowering, uint64_t bytes, unsigned alignment);
