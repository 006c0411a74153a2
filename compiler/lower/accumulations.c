/* Lowers the accumulations that are left. A group runs on one thread and in order, so plain accesses do.
 *
 *     %old = call i32 @__scl_accumulate_add_int(ptr %cell, i32 %x)   =>   %old = load i32, ptr %cell
 *                                                                         store i32 (add %old, %x), ptr %cell
 *
 * Requires: a group's work-items get to each in the order of their linear ids. The other two functions here see to
 * that. Ensures: no accumulation is called.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/operation.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/gang_loop.h"

#include <stddef.h>

bool scl_lower_accumulations(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_ACCUMULATE);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], cell = LLVMGetOperand(call, 0);
        LLVMPositionBuilderBefore(unit->builder, call);
        LLVMValueRef old = LLVMBuildLoad2(unit->builder, LLVMTypeOf(call), cell, "");
        LLVMBuildStore(unit->builder, scl_operation_apply(unit, scl_operation_of(call), old, LLVMGetOperand(call, 1)),
                       cell);
        scl_emit_replace(call, old);
    }
    return true;
}

/* Work-items that have waited for each other inside a stretch between barriers are no longer in order. */
bool scl_lower_order_accumulations(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    bool on_fibers = lowering->lanes_cooperate && lowering->variant->engine == SCL_ENGINE_SCALAR;
    bool shuffled = lowering->variant->flags & SCL_VARIANT_SHUFFLED;
    if (!on_fibers && !shuffled && !scl_primitive_calls(unit, SCL_PRIMITIVE_YIELD).count)
        return true;
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_ACCUMULATE);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        if (shuffled)
            scl_primitive_emit(unit, SCL_HOST_LINE_UP, NULL,
                               (LLVMValueRef[]){LLVMGetParam(lowering->item, SCL_ITEM_WORKER)}, 1);
        scl_primitive_emit(unit, SCL_PRIMITIVE_BARRIER, NULL, NULL, 0);
    }
    return true;
}

static void emit_barrier(struct scl_unit *unit)
{
    scl_attribute_add(unit, scl_primitive_emit(unit, SCL_PRIMITIVE_BARRIER, NULL, NULL, 0), SCL_ON_FUNCTION,
                      "convergent", 0);
}

/* Each work-item leaves its value in a slot of local memory, and the first turns them all into their results. */
static void accumulate_through_slots(struct scl_lowering *lowering, LLVMValueRef call, uint64_t slots_offset_bytes)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef *item = SCL_NEW(unit, LLVMValueRef, lowering->parameter_count), cell = LLVMGetOperand(call, 0);
    LLVMGetParams(lowering->item, item);
    LLVMBasicBlockRef rest = scl_emit_split_before(unit, call), scan = scl_emit_block(unit, "scan");
    LLVMValueRef arena =
        scl_emit_offset(unit, item[SCL_ITEM_WORKER], scl_emit_i64(unit, offsetof(struct scl_worker, local_arena)));
    LLVMValueRef slots = scl_emit_offset(unit, scl_emit_load(unit, LLVMTypeOf(cell), arena, sizeof(uint64_t)),
                                         scl_emit_i64(unit, (int64_t)slots_offset_bytes));
    LLVMValueRef own = LLVMBuildGEP2(builder, type, slots, &item[SCL_ITEM_LINEAR_ID], 1, "");
    LLVMBuildStore(builder, LLVMGetOperand(call, 1), own);
    emit_barrier(unit);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, item[SCL_ITEM_LINEAR_ID], ""), scan, rest);

    LLVMPositionBuilderAtEnd(builder, scan);
    LLVMValueRef count = scl_gang_group_items(lowering, item);
    struct scl_emit_loop loop = scl_emit_loop_begin(unit, scl_emit_i32(unit, 0));
    LLVMValueRef slot = LLVMBuildGEP2(builder, type, slots, &loop.counter, 1, "");
    if (LLVMGetNumArgOperands(call) > 2) {
        LLVMValueRef part = LLVMBuildURem(builder, loop.counter, LLVMGetOperand(call, 2), "");
        cell = LLVMBuildGEP2(builder, type, cell, &part, 1, "");
    }
    LLVMValueRef before = LLVMBuildLoad2(builder, type, cell, ""), value = LLVMBuildLoad2(builder, type, slot, "");
    LLVMBuildStore(builder, scl_operation_apply(unit, scl_operation_of(call), before, value), cell);
    LLVMBuildStore(builder, before, slot);
    scl_emit_loop_end(unit, loop, 1, count);
    LLVMBuildBr(builder, rest);

    LLVMPositionBuilderBefore(builder, call);
    emit_barrier(unit);
    scl_emit_replace(call, LLVMBuildLoad2(builder, type, own, ""));
}

void scl_lower_accumulate_in_any_order(struct scl_lowering *lowering, struct scl_values calls)
{
    for (unsigned i = 0; i < calls.count; i++)
        accumulate_through_slots(lowering, calls.items[i], lowering->code.local_bytes);
    if (calls.count)
        lowering->code.local_bytes += SCL_MAX_WORK_GROUP_SIZE * sizeof(uint64_t);
}
