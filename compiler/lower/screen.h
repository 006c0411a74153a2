/* The primitives of a screen (see abi/screen.h), as both engines lower them. */
#pragma once

#include "compiler/lower/lowering.h"

/* The operands of SCL_PRIMITIVE_SCREEN_TOUCH and SCL_PRIMITIVE_SCREEN_ARRIVE, which tell the host of one work-item. */
enum { SCL_TELL_WORKER, SCL_TELL_SUBJECT, SCL_TELL_VALUE, SCL_TELL_ID, SCL_TELL_CONDITION };

/* The arguments of the host's function. `mask` may be any integer. */
struct scl_telling {
    LLVMValueRef worker, subject, first, stride, first_id, mask;
    LLVMValueRef lane_words; /* A vector, or NULL if the stride is never SCL_STRIDE_NONE. */
};

/* Emits the call of the host that stands for `call`, a primitive. */
void scl_lower_tell_host(struct scl_unit *unit, LLVMValueRef call, const struct scl_telling *telling);

static inline bool scl_lower_is_screen(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_SCREEN;
}

scl_step scl_lower_screen;
