/* Remembers the object of a pointer that is stored in memory while it points outside that, since its address cannot
 * tell. Each thread knows only those that it has stored in its present run of groups, and may forget any. */
#pragma once

#include "runtime/check/state.h"

/* Returns NULL unless the pointer at `slot` is known to have strayed. */
const struct scl_check_extent *scl_strays_recall(const struct scl_thread_state *thread, uint64_t slot,
                                                 uint64_t pointer);

/* Follows a copy of memory. */
void scl_strays_copy(struct scl_thread_state *thread, uint64_t to, uint64_t from, uint64_t bytes);
