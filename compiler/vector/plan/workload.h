/* A workload: what a kernel spends its time on, for a number of lanes and any interleaving. */
#pragma once

#include "compiler/lower/lowering.h"
#include "compiler/vector/plan/body.h"

/* One trip of a loop without the loops inside it, or all the code that is in no loop. */
struct scl_region {
    unsigned depth;
    bool is_loop;
    bool diverges; /* It, or a loop around it, runs until the last lane leaves. */

    unsigned operations; /* Instructions, without those that are free. */
    double own_slots;    /* The work that each vector does for itself, */
    double shared_slots; /* and that a gang does once. */
    double narrow_slots; /* Of its own, that on bytes and shorts, which leave most of a register empty. */
    double moving_slots; /* Of the first, what only gets values into lanes and out of them, */
    double gather_slots; /* and of that, the CPU's gathers. */
    double masked_slots; /* Of the first, what runs under a mask that changes from trip to trip. */
    double whole_slots, whole_access_slots; /* With long vectors: the work if they stay whole, and its accesses. */

    /* Vector registers, for each vector. */
    double carried_registers; /* From one trip to the next. */
    double live_registers;    /* The most at any point. */

    /* Accesses. These are counted only in loops. */
    unsigned gathers;        /* Scatters too. */
    unsigned ragged_gathers; /* Those in a loop that walks, in each lane, a row of another length. */
    unsigned own_rows;       /* Those for which each lane keeps cache lines of its own in use. */
    unsigned shared_rows;    /* Loads of a vector that the rows above and below would load as well. */
    unsigned atomics;
    unsigned global_words; /* What a work-item moves to or from global memory, side by side with its neighbours. */
    bool stores_globally;  /* Some of that is stored. */
};

struct scl_workload {
    struct scl_region *regions;
    unsigned region_count;
    unsigned operations; /* That each interleaved vector adds to the code. */
    uint64_t private_bytes;
    bool walks_ragged_rows; /* It has loops, and all the innermost ones have ragged gathers. */

    bool has_long_vectors; /* It was taken before vector types were split.  */
    bool needs_masks;      /* Then: work-items branch apart, or do things that each must do alone. */
};

/* Whether any value of the item function fills at least half of a vector register by itself. */
bool scl_workload_has_long_vectors(const struct scl_lowering *lowering);
uint64_t scl_workload_private_bytes(const struct scl_lowering *lowering);

/* For gangs with the lanes of `gang`, and flat if it is. Requires: vector types are split, and loops are formed. */
struct scl_workload scl_workload_lanes(struct scl_lowering *lowering, struct scl_gang gang);

/* The same code when it runs one work-item at a time. */
struct scl_workload scl_workload_one_item(struct scl_lowering *lowering, const struct scl_workload *in_lanes);

/* For vector types that stay whole, and an estimate for splitting them into `lanes`. Requires: loops are formed. */
void scl_workload_long_vectors(struct scl_lowering *lowering, unsigned lanes, struct scl_workload *whole,
                               struct scl_workload *in_lanes);

/* The slots of one instruction on scalars, or on one vector. */
double scl_workload_operation_slots(const struct scl_costs *costs, LLVMValueRef instruction);

/* The slots of one of the body's vectors, if each block runs once. */
double scl_workload_straight_slots(const struct scl_body *body);
