/* A loop's *filter* is a test in its header that skips all the work of a trip, which is then *idle*.
 *
 *     for (...) { distance = ...; if (distance < limit) { work } }
 */
#pragma once

#include "compiler/ir/cfg.h"

/* Returns the condition of the filter, or NULL. The header's branch leaves idle trips by `idle_successor`, and only
 * the latch follows. It ends the loop too. Neither block has a side effect. */
LLVMValueRef scl_filter_find(const struct scl_cfg *cfg, unsigned header, unsigned *idle_successor);

/* Whether an idle trip leaves a phi of the header as it was. */
bool scl_filter_keeps(const struct scl_cfg *cfg, unsigned header, LLVMValueRef phi);
