/* Finds the host's use of memory that a transfer may still be reading or writing. Requires the lock. */
#pragma once

#include "runtime/check/application/order.h"
#include "runtime/check/ranges.h"

#include <sys/types.h>

/* One end of a transfer, in the host's memory. */
struct scl_host_end {
    struct scl_rectangle rectangle;
    struct scl_extent extent;
    bool is_target;
    bool is_on_stack; /* Then it is never protected, since a handler could not run there. */
    uint32_t call;
    pid_t thread; /* That made the call. */
};

/* Watches it until the host knows that the node has ended. */
void scl_transfers_watch(const struct scl_host_end *end, const struct scl_node *node);

/* Stops watching the range without opening a seal, since the memory may have been put to another use. */
void scl_transfers_forget(struct scl_range range);

/* For a transfer that is about to run. Reports it, and returns false, if the memory has gone. */
bool scl_transfers_check_exists(const struct scl_host_end *end);
