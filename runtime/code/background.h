/* Makes code on threads of its own: at most one for each compute unit, of which one sleeps between requests. */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/code/variant.h"

/* Code that no launch waits for is made on at most a quarter of the compute units, or on one. */
enum scl_urgency { SCL_URGENCY_AWAITED, SCL_URGENCY_OPTIONAL };

/* Has the code made, once, and returns at once. If that fails, it stays unready, but after a shortage a later
 * request tries again. Returns whether this request was the one. Thread-safe, as are the rest. */
bool scl_background_request(struct scl_variant *variant, enum scl_urgency urgency);

/* Whether an optional request would be served at once. */
bool scl_background_has_room(void);

/* Notes that a new launch needs the code. If an earlier launch of the same program still waits for other code, both are
 * made at once, although the launches may run one after the other. Until the compiler is at hand, the code is made
 * here and now. */
void scl_background_expect(struct scl_variant *variant);

extern const struct scl_fork_handlers scl_background_fork_handlers;
