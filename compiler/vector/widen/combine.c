/* Folds the lanes of an atomic, or an accumulation, on one address into a single operation.
 *
 * Each lane still gets what it would have seen in its turn: the old value, combined with the lanes before it.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/ir/operation.h"

void scl_widen_combine(struct scl_widener *widener, LLVMValueRef instruction)
{
    struct scl_unit *unit = widener->unit;
    const struct scl_operation *operation = scl_operation_of(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef identities = scl_operation_identity(unit, operation, scl_widen_type(widener, type));
    LLVMValueRef before[SCL_MAX_INTERLEAVE] = {0}, scans[SCL_MAX_INTERLEAVE] = {0};
    LLVMValueRef total = scl_operation_identity(unit, operation, type);
    const char *reduce = scl_unit_format(unit, "llvm.vector.reduce.%s", operation->name);
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef values = scl_widen_vector(widener, LLVMGetOperand(instruction, 1), vector);
        values = scl_widen_blend(widener, widener->mask.vectors[vector], values, identities);
        before[vector] = total;
        total = scl_operation_apply(unit, operation, total, scl_emit_named(unit, reduce, type, &values, 1));
        scans[vector] = scl_operation_scan(unit, operation, values, identities, true);
    }
    LLVMValueRef old = scl_emit_clone(unit, instruction);
    LLVMSetOperand(old, 0, scl_widen_form(widener, LLVMGetOperand(instruction, 0), 0).base);
    LLVMSetOperand(old, 1, total);

    struct scl_form *forms = scl_widen_define(widener, instruction);
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef start =
            scl_emit_splat(unit, scl_operation_apply(unit, operation, old, before[vector]), widener->lanes);
        forms[vector].wide = scl_operation_apply(unit, operation, start, scans[vector]);
    }
}
