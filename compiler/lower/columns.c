/* Lets a row of work-groups that are one work-item wide run as a single group, so that a gang lies along a row.
 *
 * The runtime joins SCL_JOINED_COLUMNS such *columns*. Each must still see its own ids and its own local memory. Their
 * barriers need nothing: a gang waits at one under the mask of the columns that reach it.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <stddef.h>

bool scl_lower_joins_columns(struct scl_lowering *lowering)
{
    return lowering->variant->flags & SCL_VARIANT_COLUMNS;
}

static LLVMValueRef ask(struct scl_unit *unit, enum scl_primitive query, unsigned dimension)
{
    LLVMValueRef argument = scl_emit_i32(unit, dimension);
    return scl_primitive_emit(unit, query, scl_emit_int_type(unit, 64), &argument, 1);
}

static LLVMValueRef along_row(struct scl_unit *unit, enum scl_primitive query)
{
    if (query == SCL_PRIMITIVE_GROUP_ID)
        return LLVMBuildNUWSub(unit->builder, ask(unit, SCL_PRIMITIVE_GLOBAL_ID, 0),
                               ask(unit, SCL_PRIMITIVE_GLOBAL_OFFSET, 0), "");
    if (query == SCL_PRIMITIVE_GROUP_COUNT)
        return ask(unit, SCL_PRIMITIVE_GLOBAL_SIZE, 0);
    return scl_emit_i64(unit, query != SCL_PRIMITIVE_LOCAL_ID);
}

static void answer(struct scl_unit *unit, enum scl_primitive query)
{
    LLVMBuilderRef builder = unit->builder;
    struct scl_values calls = scl_primitive_calls(unit, query);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(builder, calls.items[i]);
        LLVMValueRef is_first = LLVMBuildIsNull(builder, LLVMGetOperand(calls.items[i], 0), "");
        LLVMValueRef joined = scl_emit_clone(unit, calls.items[i]);
        scl_emit_replace(calls.items[i], LLVMBuildSelect(builder, is_first, along_row(unit, query), joined, ""));
    }
}

/*     get_local_id(0)   =>   0            get_group_id(0)   =>   get_global_id(0) - get_global_offset(0)
 *
 * Requires: inlining is done.   Ensures: each query about groups speaks of the work-item's own column. Columns of one
 * work-item have no barriers.
 */
bool scl_lower_separate_columns(struct scl_lowering *lowering)
{
    static const enum scl_primitive queries[] = {SCL_PRIMITIVE_GROUP_ID, SCL_PRIMITIVE_GROUP_COUNT,
                                                 SCL_PRIMITIVE_LOCAL_ID, SCL_PRIMITIVE_LOCAL_SIZE,
                                                 SCL_PRIMITIVE_ENQUEUED_LOCAL_SIZE};
    struct scl_unit *unit = lowering->unit;
    for (size_t i = 0; i < SCL_COUNT(queries); i++)
        answer(unit, queries[i]);
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_LOCAL_LINEAR_ID);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        LLVMValueRef id = LLVMBuildNUWMul(unit->builder, ask(unit, SCL_PRIMITIVE_LOCAL_ID, 2),
                                          ask(unit, SCL_PRIMITIVE_LOCAL_SIZE, 1), "");
        scl_emit_replace(calls.items[i], LLVMBuildNUWAdd(unit->builder, id, ask(unit, SCL_PRIMITIVE_LOCAL_ID, 1), ""));
    }
    calls = scl_primitive_calls(unit, SCL_PRIMITIVE_BARRIER);
    for (unsigned i = 0; lowering->variant->flags & SCL_VARIANT_JOINED_ITEMS && i < calls.count; i++)
        LLVMInstructionEraseFromParent(calls.items[i]);
    return true;
}

static bool is_local(LLVMValueRef value)
{
    return scl_inspect_is(value, LLVMPointerTypeKind) && scl_inspect_space(value) == SCL_SPACE_LOCAL;
}

/* The size of all the accesses to local memory, if they have one and no address of it comes or goes otherwise; or 0. */
static uint64_t common_element_bytes(const struct scl_lowering *lowering)
{
    uint64_t common = 0;
    SCL_EACH_INSTRUCTION (instruction, lowering->item) {
        bool passes_on = LLVMIsAGetElementPtrInst(instruction) || LLVMIsAPHINode(instruction) ||
                         LLVMIsASelectInst(instruction) || LLVMIsAICmpInst(instruction);
        if (is_local(instruction) && !passes_on)
            return 0;
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (!is_local(operand) || (passes_on && !LLVMIsAConstantExpr(operand)))
                continue;
            if (!scl_inspect_address(instruction) || i != (LLVMIsAStoreInst(instruction) ? 1 : 0))
                return 0;
            uint64_t bytes = scl_inspect_bytes(lowering->unit, scl_inspect_accessed_type(instruction));
            if ((common && bytes != common) || LLVMGetAlignment(instruction) < bytes)
                return 0;
            common = bytes;
        }
    }
    return common;
}

static void interleave(struct scl_lowering *lowering, uint64_t element_bytes)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_INSTRUCTION (instruction, lowering->item) {
        if (scl_inspect_address(instruction) && is_local(scl_inspect_address(instruction)))
            LLVMSetAlignment(instruction, (unsigned)element_bytes);
        if (LLVMIsAGetElementPtrInst(instruction) && is_local(instruction))
            scl_emit_stretch(unit, instruction, SCL_JOINED_COLUMNS);
    }
}

static LLVMValueRef share_of_arena(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef field = scl_emit_offset(unit, LLVMGetParam(lowering->item, SCL_ITEM_WORKER),
                                         scl_emit_i64(unit, offsetof(struct scl_worker, local_bytes)));
    return LLVMBuildUDiv(unit->builder, scl_emit_load(unit, scl_emit_int_type(unit, 64), field, sizeof(uint64_t)),
                         scl_emit_i64(unit, SCL_JOINED_COLUMNS), "");
}

/* Where it can, this lays local memory out as [element][column], so that a gang's access is one vector. Otherwise each
 * column gets a share of the arena.
 *
 *     getelementptr float, %tile, %i   =>   getelementptr [16 x float], (%tile + 4 * column), %i
 *
 * Requires: queries are bound.   Ensures: no two columns share any local memory.
 */
bool scl_lower_spread_columns(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    uint64_t element_bytes = common_element_bytes(lowering);
    lowering->interleaves_columns = element_bytes > 0;
    if (element_bytes)
        interleave(lowering, element_bytes);
    LLVMPositionBuilderBefore(unit->builder, scl_inspect_first(lowering->item));
    LLVMValueRef column =
        LLVMBuildSExt(unit->builder, LLVMGetParam(lowering->item, SCL_ITEM_LOCAL_ID), scl_emit_int_type(unit, 64), "");
    LLVMValueRef step = element_bytes ? scl_emit_i64(unit, (int64_t)element_bytes) : share_of_arena(lowering);
    LLVMValueRef offset = LLVMBuildMul(unit->builder, column, step, "");
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < lowering->parameter_count; i++) {
        LLVMValueRef start = LLVMGetParam(lowering->item, i);
        if (!is_local(start))
            continue;
        LLVMValueRef own = scl_emit_offset(unit, start, offset);
        LLVMReplaceAllUsesWith(start, own);
        LLVMSetOperand(own, 0, start);
    }
    return true;
}
