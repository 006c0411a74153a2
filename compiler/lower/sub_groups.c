/* Answers a work-item's place in its sub-group, and emits the operations that a sub-group's lanes perform together.
 *
 * Reductions pair neighbours first, then pairs of pairs; scans double their reach at each step.
 *
 * Requires: inlining is done.
 * Ensures: `lanes_cooperate` is set.
 */
#include "compiler/lower/sub_groups.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/operation.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"

/* memory(inaccessiblemem: readwrite): the call stays where it is, but loads and stores may move past it. */
enum { TOUCHES_NO_VISIBLE_MEMORY = 3 << 2 };

bool scl_lower_bind_sub_groups(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_primitive_calls_with(unit, SCL_TRAIT_COOPERATES);
    lowering->lanes_cooperate = calls.count;
    for (unsigned i = 0; i < calls.count; i++)
        if (LLVMGetNumArgOperands(calls.items[i]))
            scl_attribute_add(unit, calls.items[i], SCL_ON_FUNCTION, "memory", TOUCHES_NO_VISIBLE_MEMORY);

    bool is_gang = lowering->lanes_cooperate && lowering->variant->engine == SCL_ENGINE_VECTOR;
    LLVMValueRef id = LLVMGetParam(lowering->item, is_gang ? SCL_ITEM_LANE : SCL_ITEM_LINEAR_ID);
    calls = scl_primitive_calls(unit, SCL_PRIMITIVE_SUB_GROUP_LANE);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        LLVMValueRef last = scl_emit_i32(unit, lowering->variant->sub_group_size - 1);
        scl_emit_replace(calls.items[i], is_gang ? id : LLVMBuildAnd(unit->builder, id, last, ""));
    }
    return true;
}

static unsigned width_of(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMValueRef in_every_lane(struct scl_unit *unit, LLVMValueRef value, unsigned width)
{
    return scl_inspect_is(value, LLVMVectorTypeKind) ? value : scl_emit_splat(unit, value, width);
}

static LLVMValueRef ballot(struct scl_unit *unit, LLVMValueRef mask, LLVMValueRef predicates)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef chosen = LLVMBuildSelect(builder, mask, LLVMBuildIsNotNull(builder, predicates, ""),
                                          LLVMConstNull(LLVMTypeOf(mask)), "");
    LLVMValueRef bits = LLVMBuildBitCast(builder, chosen, scl_emit_int_type(unit, width_of(mask)), "");
    return scl_emit_splat(unit, LLVMBuildZExtOrBitCast(builder, bits, scl_emit_int_type(unit, 64), ""), width_of(mask));
}

/* LLVM makes one permutation of the chain of elements. An inactive lane reads as zero. */
static LLVMValueRef shuffle(struct scl_unit *unit, LLVMValueRef mask, LLVMValueRef values, LLVMValueRef sources)
{
    LLVMBuilderRef builder = unit->builder;
    unsigned width = width_of(values);
    values = LLVMBuildSelect(builder, mask, values, LLVMConstNull(LLVMTypeOf(values)), "");
    sources = LLVMBuildAnd(builder, sources, scl_emit_integer(LLVMTypeOf(sources), width - 1), "");
    if (!scl_inspect_is(sources, LLVMVectorTypeKind))
        return scl_emit_splat(unit, LLVMBuildExtractElement(builder, values, sources, ""), width);
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(values));
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef source = LLVMBuildExtractElement(builder, sources, scl_emit_i64(unit, lane), "");
        result = LLVMBuildInsertElement(builder, result, LLVMBuildExtractElement(builder, values, source, ""),
                                        scl_emit_i64(unit, lane), "");
    }
    return result;
}

static LLVMValueRef reduce(struct scl_unit *unit, const struct scl_operation *operation, LLVMValueRef values,
                           LLVMValueRef cluster)
{
    unsigned width = width_of(values);
    LLVMValueRef *picks = SCL_NEW(unit, LLVMValueRef, width);
    for (unsigned distance = 1; distance < width; distance *= 2) {
        for (unsigned lane = 0; lane < width; lane++)
            picks[lane] = scl_emit_i32(unit, lane ^ distance);
        LLVMValueRef partners =
            LLVMBuildShuffleVector(unit->builder, values, values, LLVMConstVector(picks, width), "");
        LLVMValueRef within =
            LLVMBuildICmp(unit->builder, LLVMIntUGT, cluster, scl_emit_integer(LLVMTypeOf(cluster), distance), "");
        values =
            LLVMBuildSelect(unit->builder, within, scl_operation_apply(unit, operation, values, partners), values, "");
    }
    return values;
}

LLVMValueRef scl_sub_groups_emit(struct scl_unit *unit, LLVMValueRef call, LLVMValueRef mask,
                                 const LLVMValueRef *operands)
{
    if (scl_primitive_is(call, SCL_PRIMITIVE_LANES_BALLOT))
        return ballot(unit, mask, operands[0]);
    if (scl_primitive_is(call, SCL_PRIMITIVE_LANES_SHUFFLE))
        return shuffle(unit, mask, operands[0], operands[1]);

    const struct scl_operation *operation = scl_operation_named(scl_primitive_suffix(call));
    LLVMValueRef identities = in_every_lane(unit, operands[1], width_of(mask));
    LLVMValueRef values = LLVMBuildSelect(unit->builder, mask, operands[0], identities, "");
    if (scl_primitive_is(call, SCL_PRIMITIVE_LANES_REDUCE))
        return reduce(unit, operation, values, operands[2]);
    return scl_operation_scan(unit, operation, values, identities,
                              scl_primitive_is(call, SCL_PRIMITIVE_LANES_EXCLUSIVE));
}
