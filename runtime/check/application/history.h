/* The accesses of commands to one allocation that a later command could still race with. Requires the lock. */
#pragma once

#include "runtime/check/application/order.h"
#include "runtime/check/footprint.h"

/* Zeroed, it is empty. */
struct scl_history {
    struct scl_history_entry *entries; /* Oldest first. */
    size_t count, capacity, range_count;
};

/* Whose history it is, for reports. */
struct scl_history_owner {
    const char *noun;
    struct scl_range bounds; /* Empty for the host's own memory. */
    uint32_t call;           /* That made it. */
    uint64_t life;           /* Tells apart the owners that share a history, and may have had the same addresses. */
};

/* Reports a race of the access with an earlier one, if there is any, and remembers it. Takes the ranges. */
void scl_history_add(struct scl_history *history, const struct scl_history_owner *owner, struct scl_node *node,
                     uint32_t call, enum scl_touch touch, struct scl_ranges ranges);

void scl_history_clear(struct scl_history *history);
