/* Gives every cycle of a function one way in, so that it is a loop. */
#pragma once

#include "compiler/ir/unit.h"

/* With `as_written`, the function's loops have not yet been given one latch each, and several back edges may be
 * separate loops of the source that share a label.
 *
 * Ensures: the control flow is reducible. It may have gained a switch. */
void scl_reducible_make(struct scl_unit *unit, LLVMValueRef function, bool as_written);
