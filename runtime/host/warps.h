/* Works out what a GPU's warps would make of the accesses and branches that work-items tell of one by one. */
#pragma once

#include "runtime/diagnose/profiler/exchange.h"

#include <stdbool.h>

enum scl_step_kind {
    SCL_STEP_GLOBAL_READ,
    SCL_STEP_GLOBAL_WRITE,
    SCL_STEP_LOCAL_READ,
    SCL_STEP_LOCAL_WRITE,
    SCL_STEP_BRANCH
};

/* One work-item's part in a *step*, which is an access or a branch that its warp makes together. */
struct scl_lane {
    enum scl_step_kind kind;
    uint32_t item;
    uint64_t site, trip; /* As in abi/lines.h. */
    uint64_t value;      /* The address, or whether the branch is taken. */
    uint64_t bytes;
};

/* Starts as zeros but for its sheet. For one thread. */
struct scl_warps {
    struct scl_sheet *sheet;
    struct scl_warp_step *steps; /* In the order in which they were first met. */
    uint32_t *slots;             /* A hash table of their places, plus one. */
    uint32_t count, capacity, next;
};

/* Returns false if there is no room for another step. */
bool scl_warps_add(struct scl_warps *warps, const struct scl_lane *lane);

/* Adds the steps to the sheet's tallies, and forgets them. All their lanes must have been added. */
void scl_warps_tally(struct scl_warps *warps);

void scl_warps_finish(struct scl_warps *warps);
