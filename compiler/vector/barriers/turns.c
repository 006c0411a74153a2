/* Emits the calls by which the splits of a group take turns. Until there is a split, each costs one test. */
#include "compiler/vector/barriers/turns.h"

#include "compiler/ir/primitive.h"
#include "compiler/vector/vector.h"

#include <stddef.h>

static LLVMValueRef field(struct scl_unit *unit, const LLVMValueRef *group, size_t offset_bytes)
{
    return scl_emit_offset(unit, group[SCL_ITEM_WORKER], scl_emit_i64(unit, (int64_t)offset_bytes));
}

void scl_turns_begin_group(struct scl_lowering *lowering, const LLVMValueRef *group)
{
    /* Other splits reach this memory during a call of the host, so LLVM must think that the host has the pointers. */
    struct scl_unit *unit = lowering->unit;
    for (unsigned i = SCL_ITEM_ARGUMENTS; lowering->gangs_may_split && i < lowering->parameter_count; i++)
        if (lowering->inputs[i - SCL_ITEM_ARGUMENTS].unaliased)
            LLVMSetVolatile(
                scl_emit_store(unit, group[i], field(unit, group, offsetof(struct scl_worker, sink)), sizeof(uint64_t)),
                true);
}

/* Leaves the builder on the path that is taken if there are splits, and returns where the other path leads. */
static LLVMBasicBlockRef if_split(struct scl_unit *unit, const LLVMValueRef *group)
{
    LLVMBasicBlockRef onwards = scl_emit_block(unit, "turn"), split = scl_emit_block(unit, "split");
    LLVMValueRef splits = scl_emit_load(unit, scl_emit_int_type(unit, 64),
                                        field(unit, group, offsetof(struct scl_worker, splits)), sizeof(uint64_t));
    scl_emit_likely_branch(unit, LLVMBuildIsNull(unit->builder, splits, ""), onwards, split);
    LLVMPositionBuilderAtEnd(unit->builder, split);
    return onwards;
}

void scl_turns_enter_gang(struct scl_lowering *lowering, const LLVMValueRef *group, const struct scl_gang_loop *loop,
                          bool is_last_region, LLVMBasicBlockRef skip)
{
    struct scl_unit *unit = lowering->unit;
    if (!lowering->gangs_may_split)
        return;
    scl_emit_store(unit, loop->index, field(unit, group, offsetof(struct scl_worker, gang)), sizeof(uint32_t));
    scl_emit_store(unit, loop->count, field(unit, group, offsetof(struct scl_worker, gang_count)), sizeof(uint32_t));
    LLVMBasicBlockRef onwards = if_split(unit, group);
    LLVMValueRef arguments[] = {group[SCL_ITEM_WORKER], scl_emit_i32(unit, is_last_region)};
    LLVMValueRef enters = scl_primitive_emit(unit, SCL_HOST_SPIN_ENTER_GANG, scl_emit_int_type(unit, 32), arguments, 2);
    LLVMBuildCondBr(unit->builder, LLVMBuildIsNotNull(unit->builder, enters, ""), onwards, skip);
    LLVMPositionBuilderAtEnd(unit->builder, onwards);
}

void scl_turns_end_region(struct scl_lowering *lowering, const LLVMValueRef *group, LLVMValueRef ends_group)
{
    struct scl_unit *unit = lowering->unit;
    if (!lowering->gangs_may_split)
        return;
    LLVMBasicBlockRef onwards = if_split(unit, group);
    LLVMValueRef arguments[] = {group[SCL_ITEM_WORKER],
                                LLVMBuildZExt(unit->builder, ends_group, scl_emit_int_type(unit, 32), "")};
    scl_primitive_emit(unit, SCL_HOST_SPIN_END_REGION, NULL, arguments, 2);
    LLVMBuildBr(unit->builder, onwards);
    LLVMPositionBuilderAtEnd(unit->builder, onwards);
}

void scl_turns_lower_leaving(struct scl_lowering *lowering, LLVMBasicBlockRef exit)
{
    struct scl_unit *unit = lowering->unit;
    if (!lowering->gangs_may_split)
        return;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(unit->builder);
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_LEAVE_GANG_IF);
    for (unsigned i = 0; i < calls.count; i++) {
        if (scl_inspect_function(calls.items[i]) != LLVMGetBasicBlockParent(exit))
            continue;
        LLVMBasicBlockRef rest = scl_emit_split_before(unit, calls.items[i]);
        LLVMBuildCondBr(unit->builder, LLVMGetOperand(calls.items[i], 0), exit, rest);
        LLVMInstructionEraseFromParent(calls.items[i]);
    }
    LLVMPositionBuilderAtEnd(unit->builder, current);
}
