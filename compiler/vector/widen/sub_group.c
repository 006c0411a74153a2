/* Emits an operation of a sub-group's lanes. The gang is that sub-group, so its vectors are joined and split again. */
#include "compiler/vector/widen/widener.h"

#include "compiler/lower/sub_groups.h"

static LLVMValueRef whole_operand(struct scl_widener *widener, LLVMValueRef call, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(call, index), vectors[SCL_MAX_INTERLEAVE];
    if (index > 0 && scl_shape_is_scalar(scl_widen_shape(widener, operand)))
        return scl_widen_form(widener, operand, 0).base;
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        vectors[vector] = scl_widen_vector(widener, operand, vector);
    return scl_emit_concatenate(widener->unit, vectors, widener->interleave);
}

void scl_widen_sub_group(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_unit *unit = widener->unit;
    /* Lanes in lockstep are always at a barrier together. */
    if (!LLVMGetNumArgOperands(call))
        return;
    LLVMValueRef masks[SCL_MAX_INTERLEAVE], operands[SCL_LANES_MAX_OPERANDS];
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        masks[vector] = scl_widen_mask_vector(widener, widener->mask.vectors[vector]);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        operands[i] = whole_operand(widener, call, i);
    LLVMValueRef results =
        scl_sub_groups_emit(unit, call, scl_emit_concatenate(unit, masks, widener->interleave), operands);

    struct scl_form *forms = scl_widen_define(widener, call);
    if (scl_shape_is_scalar(scl_widen_shape(widener, call)))
        forms->base = LLVMBuildExtractElement(unit->builder, results, scl_emit_i64(unit, 0), "");
    else
        for (unsigned vector = 0; vector < widener->interleave; vector++)
            forms[vector].wide = scl_emit_slice(unit, results, widener->lanes, vector * widener->lanes, 1);
}
