/* Lowers the accumulations that are left. A group runs on one thread and in order, so plain accesses do.
 *
 *     %old = call i32 @__scl_accumulate_add_int(ptr %cell, i32 %x)   =>   %old = load i32, ptr %cell
 *                                                                         store i32 (add %old, %x), ptr %cell
 */
#include "compiler/engine/engine.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/operation.h"

bool scl_engine_lower_accumulations(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_list calls = scl_inspect_calls(unit, "__scl_accumulate_");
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
bool scl_engine_order_accumulations(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    bool on_fibers = lowering->lanes_cooperate && lowering->variant->engine == SCL_ENGINE_SCALAR;
    bool shuffled = lowering->variant->flags & SCL_VARIANT_SHUFFLED;
    if (!on_fibers && !shuffled && !scl_inspect_calls(unit, SCL_YIELD).count)
        return true;
    struct scl_list calls = scl_inspect_calls(unit, "__scl_accumulate_");
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        if (shuffled)
            scl_emit_named(unit, "scl_host_line_up", NULL,
                           (LLVMValueRef[]){LLVMGetParam(lowering->item, SCL_PARAMETER_WORKER)}, 1);
        scl_emit_named(unit, "__scl_barrier", NULL, NULL, 0);
    }
    return true;
}
