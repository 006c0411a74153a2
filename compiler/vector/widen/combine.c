/* Folds the lanes of an atomic, or an accumulation, on one address into a single operation.
 *
 * Each lane still gets what it would have seen in its turn: the old value, combined with the lanes before it.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/ir/operation.h"

static void combine_integers(struct scl_widener *widener, LLVMValueRef instruction)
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

/* The barrier splitter takes a plain load from a uniform address for one that the whole group agrees on. */
static LLVMValueRef load_cells(struct scl_widener *widener, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef load = scl_emit_load(widener->unit, type, address, 1);
    LLVMSetVolatile(load, true);
    return load;
}

/* Reals must not be regrouped, but their running total can stay in a register. */
static void combine_in_order(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_unit *unit = widener->unit;
    const struct scl_operation *operation = scl_operation_of(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef neutral =
        scl_emit_splat(unit, LLVMConstReal(type, operation->opcode == LLVMFAdd ? -0.0 : 1), widener->lanes);
    LLVMValueRef cell = scl_widen_form(widener, LLVMGetOperand(call, 0), 0).base,
                 total = load_cells(widener, type, cell);
    struct scl_form *forms = scl_widen_define(widener, call);
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef values = scl_widen_vector(widener, LLVMGetOperand(call, 1), vector);
        values = scl_widen_blend(widener, widener->mask.vectors[vector], values, neutral);
        forms[vector].wide = neutral;
        for (unsigned k = 0; k < widener->lanes; k++) {
            LLVMValueRef lane = scl_emit_i64(unit, k);
            forms[vector].wide = scl_widen_insert(widener, forms[vector].wide, lane, total);
            total = scl_operation_apply(unit, operation, total, scl_widen_extract(widener, values, lane, type));
        }
    }
    scl_emit_store(unit, total, cell, 1);
}

void scl_widen_combine(struct scl_widener *widener, LLVMValueRef instruction)
{
    (scl_operation_of(instruction)->identity == SCL_IDENTITY_NONE ? combine_in_order : combine_integers)(widener,
                                                                                                         instruction);
}

/* The inactive lanes at the end of a short row may pass the last cell, after which there is room for them. */
static void accumulate_vector(struct scl_widener *widener, LLVMValueRef call, unsigned vector)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef mask = widener->mask.vectors[vector],
                 values = scl_widen_vector(widener, LLVMGetOperand(call, 1), vector);
    LLVMValueRef cells =
        scl_widen_safe_address(widener, scl_widen_form(widener, LLVMGetOperand(call, 0), vector).base, mask);
    LLVMValueRef old = load_cells(widener, LLVMTypeOf(values), cells);
    LLVMValueRef sums = scl_operation_apply(unit, scl_operation_of(call), old, values);
    scl_emit_store(unit, scl_widen_blend(widener, mask, sums, old), cells, 1);
}

void scl_widen_accumulate_row(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef guard = NULL;
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        guard = scl_widen_both(widener, guard, scl_widen_form(widener, LLVMGetOperand(call, 0), vector).guard);
    LLVMBasicBlockRef after = scl_emit_block(unit, "accumulated"), row = scl_emit_block(unit, "row");
    if (guard) {
        LLVMBasicBlockRef wrapped = scl_emit_block(unit, "wrapped");
        scl_emit_likely_branch(unit, LLVMBuildFreeze(widener->builder, guard, ""), row, wrapped);
        LLVMPositionBuilderAtEnd(widener->builder, wrapped);
        scl_widen_each_lane(widener, call, false);
    }
    LLVMBuildBr(widener->builder, guard ? after : row);
    LLVMPositionBuilderAtEnd(widener->builder, row);
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        accumulate_vector(widener, call, vector);
    LLVMBuildBr(widener->builder, after);
    LLVMPositionBuilderAtEnd(widener->builder, after);
}
