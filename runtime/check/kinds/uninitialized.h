/* What other detectors may ask about unset values. */
#pragma once

#include "runtime/check/events.h"

/* Whether the access's address has just been reported as unset. */
bool scl_uninitialized_is_address(const struct scl_access *access);

/* Reports a list of events that is not all set, and then returns false. `origin` is that of its start. */
bool scl_uninitialized_check_events(struct scl_item_state *item, uint64_t site, const char *shadow, uint64_t count,
                                    uint64_t origin);
