/* What the __scl_lanes_ primitives compute. Both engines use this, so their bits agree. */
#pragma once

#include "compiler/lower/lowering.h"

enum { SCL_LANES_MAX_OPERANDS = 3 };

/* Emits a primitive other than the barrier for a whole sub-group, and returns a vector of each lane's result. `mask`
 * and the first operand have an element for each lane. Any other operand may be a scalar. */
LLVMValueRef scl_sub_groups_emit(struct scl_unit *unit, LLVMValueRef call, LLVMValueRef mask,
                                 const LLVMValueRef *operands);
