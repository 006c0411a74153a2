/* The part of the kind `access` that holds functions to their `restrict`. */
#pragma once

#include "runtime/check/state.h"

/* The detector's state for a work-item. */
struct scl_restrict_item {
    struct scl_restricted_call *calls; /* Those that it is in, the innermost first. */
};

/* Frees what the work-items of a group that faulted have left. */
void scl_restrict_end_thread(struct scl_thread_state *thread);
