/* The state of a *dry run*: a run of a counted variant on one thread, which leaves global memory as it was. */
#pragma once

#include "runtime/host/overlay.h"
#include "runtime/host/warps.h"

/* Starts as zeros but for the first three. */
struct scl_counter {
    struct scl_warps warps; /* Without a sheet, only the totals are counted. */
    uint64_t deadline_ns;   /* By scl_clock_now_ns, or 0. The run fails after it. */
    bool may_wait;          /* The run fails if it seems to wait, since nothing else will run meanwhile. */

    struct scl_overlay overlay;
    uint64_t totals[SCL_TOTAL_COUNT], untracked_count;
    /* Of the group that is running. If that has no barrier, the work-items before this one have ended. */
    uint32_t item;
    uint64_t totals_before_item[SCL_TOTAL_COUNT];
    uint64_t call_count, calls_at_change;
    uint32_t changer; /* The work-item that last changed memory. A wait may do so over and over. */
};

/* Call it after each group that has ended. */
void scl_counter_end_group(struct scl_counter *counter);

void scl_counter_finish(struct scl_counter *counter);
