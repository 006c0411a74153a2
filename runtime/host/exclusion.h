/* Lets one thread at a time update global memory atomically without locked instructions.
 *
 * All code with atomic accesses runs between these calls, so launches that share a buffer still lose no update.
 */
#pragma once

#include "abi/kernel.h"
#include "runtime/base/fork.h"

#include <stdbool.h>

/* Returns whether no other thread can now run such code. That is only tried for code that prefers it, and fails if
 * another is running, since that one may be waiting for this. */
bool scl_exclusion_enter(const struct scl_code *code);
void scl_exclusion_leave(const struct scl_code *code);

extern const struct scl_fork_handlers scl_exclusion_fork_handlers;
