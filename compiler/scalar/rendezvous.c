/* Lowers what makes the scalar engine's work-items wait for each other to calls of the host.
 *
 * The places where a sub-group's lanes meet are numbered along the control flow, so the lanes that wait at the lowest
 * one have nobody left to wait for. The end of each loop around such a place is one too, so that no lane runs a trip
 * ahead.
 *
 *     %r = call i32 @__scl_lanes_shuffle_int(%x, %lane)   =>   %all = call ptr @scl_host_rendezvous(%worker, i32 3, %x)
 *                                                              %r = the lane's own of the results for %all
 *
 * Requires: loops are simplified, if lanes cooperate.
 * Ensures: no barrier, yield or operation of lanes is left as a primitive.
 */
#include "compiler/scalar/scalar.h"

#include "compiler/ir/cfg.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/sub_groups.h"

#include <stddef.h>

static LLVMValueRef meet(struct scl_lowering *lowering, unsigned place, LLVMValueRef word)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef arguments[] = {LLVMGetParam(lowering->item, SCL_ITEM_WORKER), scl_emit_i32(unit, place), word};
    return scl_primitive_emit(unit, SCL_HOST_RENDEZVOUS, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), arguments, 3);
}

static LLVMValueRef exchange(struct scl_lowering *lowering, LLVMValueRef call, unsigned place)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    unsigned width = lowering->variant->sub_group_size;
    LLVMValueRef operands[SCL_LANES_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    LLVMTypeRef type = LLVMTypeOf(operands[0]), word = scl_emit_int_type(unit, 64);
    LLVMTypeRef bits = scl_emit_int_type(unit, 8 * (unsigned)scl_inspect_bytes(unit, type));
    LLVMValueRef own = LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, operands[0], bits, ""), word, "");
    LLVMValueRef rendezvous = meet(lowering, place, LLVMBuildFreeze(builder, own, ""));

    LLVMValueRef mask = scl_emit_load(unit, scl_emit_int_type(unit, width), rendezvous, sizeof(uint64_t));
    mask = LLVMBuildBitCast(builder, mask, LLVMVectorType(scl_emit_int_type(unit, 1), width), "");
    LLVMValueRef all = scl_emit_offset(unit, rendezvous, scl_emit_i64(unit, offsetof(struct scl_rendezvous, words)));
    all = scl_emit_load(unit, LLVMVectorType(word, width), all, sizeof(uint64_t));
    all = LLVMBuildTruncOrBitCast(builder, all, LLVMVectorType(bits, width), "");
    operands[0] = LLVMBuildBitCast(builder, all, LLVMVectorType(type, width), "");
    LLVMValueRef lane =
        LLVMBuildAnd(builder, LLVMGetParam(lowering->item, SCL_ITEM_LINEAR_ID), scl_emit_i32(unit, width - 1), "");
    return LLVMBuildExtractElement(builder, scl_sub_groups_emit(unit, call, mask, operands), lane, "");
}

/* Returns whether the instruction was a place to number. */
static bool lower(struct scl_lowering *lowering, LLVMValueRef instruction, unsigned place)
{
    struct scl_unit *unit = lowering->unit;
    bool yields = scl_primitive_is(instruction, SCL_PRIMITIVE_YIELD);
    if (!yields && !scl_primitive_has(instruction, SCL_TRAIT_COOPERATES))
        return false;
    LLVMPositionBuilderBefore(unit->builder, instruction);
    LLVMValueRef arguments[] = {LLVMGetParam(lowering->item, SCL_ITEM_WORKER), scl_emit_i32(unit, place)};
    if (yields)
        scl_primitive_emit(unit, SCL_HOST_YIELD, NULL, arguments, 2);
    else if (LLVMGetNumArgOperands(instruction))
        LLVMReplaceAllUsesWith(instruction, exchange(lowering, instruction, place));
    else
        meet(lowering, place, scl_emit_i64(unit, 0));
    LLVMInstructionEraseFromParent(instruction);
    return true;
}

static void number_places(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_cfg cfg = scl_cfg_build(unit, lowering->item);
    unsigned place = 0, *first_places = SCL_NEW(unit, unsigned, cfg.count);
    for (unsigned b = 0; b < cfg.count; b++) {
        const struct scl_block *block = &cfg.blocks[b];
        first_places[b] = place;
        SCL_EACH_IN_BLOCK (instruction, block->ref)
            place += lower(lowering, instruction, place);
        for (unsigned i = 0; i < block->successor_count; i++)
            if (block->successors[i] <= b && first_places[block->successors[i]] < place) {
                LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(block->ref));
                meet(lowering, place++, scl_emit_i64(unit, 0));
            }
    }
}

bool scl_scalar_lower_rendezvous(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    if (lowering->lanes_cooperate)
        number_places(lowering);
    LLVMValueRef worker = LLVMGetParam(lowering->item, SCL_ITEM_WORKER);
    SCL_EACH_INSTRUCTION (instruction, lowering->item) {
        if (lower(lowering, instruction, 0) || !scl_primitive_is(instruction, SCL_PRIMITIVE_BARRIER))
            continue;
        LLVMPositionBuilderBefore(unit->builder, instruction);
        scl_primitive_emit(unit, SCL_HOST_BARRIER, NULL, &worker, 1);
        LLVMInstructionEraseFromParent(instruction);
    }
    return true;
}
