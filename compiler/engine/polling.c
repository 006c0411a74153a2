/* Lets the rest of the group run while a work-item waits in a loop for memory to change.
 *
 *     br i1 %again, label %header, label %exit   =>   if (%again) call void @__scl_barrier.yield()
 *                                                     br i1 %again, label %header, label %exit
 *
 * A loop that reads an atomic or volatile object waits, unless it would end by itself: because a counter ends it, or
 * because it only retries a compare-and-swap that another's progress defeated.
 *
 * Requires: loops are simplified, if anything polls.
 */
#include "compiler/engine/engine.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/emit.h"

struct loop {
    struct scl_unit *unit;
    const struct scl_cfg *cfg;
    unsigned header, latch;
    struct scl_map seen; /* By the walk in progress. */
    bool found_phi;      /* Likewise. */
};

/* 1 for an atomic that counts up by a constant, -1 for one that counts down, else 0. */
static int direction_of(LLVMValueRef instruction)
{
    int64_t step;
    if (!LLVMIsAAtomicRMWInst(instruction) || !scl_inspect_constant(LLVMGetOperand(instruction, 1), &step))
        return 0;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    int sign = (step > 0) - (step < 0);
    return operation == LLVMAtomicRMWBinOpAdd ? sign : operation == LLVMAtomicRMWBinOpSub ? -sign : 0;
}

/* A loop that only takes tickets waits for nobody. One that hands them back may be trying a semaphore. */
bool scl_engine_polls(LLVMValueRef instruction)
{
    LLVMValueRef address = scl_inspect_address(instruction);
    if (!address || scl_inspect_is_plain_access(instruction) || scl_inspect_space(address) == SCL_SPACE_PRIVATE)
        return false;
    int direction = direction_of(instruction);
    return direction ? direction < 0 : LLVMGetFirstUse(instruction) != NULL;
}

static bool is_inside(const struct loop *loop, LLVMValueRef value)
{
    unsigned b = LLVMIsAInstruction(value) ? scl_cfg_index(loop->cfg, LLVMGetInstructionParent(value)) : 0;
    return b >= loop->header && b <= loop->latch;
}

/* Whether the walk has yet to look at a value of the loop's. */
static bool is_new(struct loop *loop, LLVMValueRef value)
{
    if (!is_inside(loop, value) || scl_map_get(&loop->seen, value))
        return false;
    scl_map_set(loop->unit, &loop->seen, value, value);
    return true;
}

/* Whether nothing that is polled can affect the value, through a branch or a private variable either. */
static bool advances_alone(struct loop *loop, LLVMValueRef value)
{
    if (!is_new(loop, value))
        return true;
    LLVMValueRef address = scl_inspect_address(value);
    if (LLVMIsAPHINode(value) ? LLVMGetInstructionParent(value) != loop->cfg->blocks[loop->header].ref
                              : scl_engine_polls(value) || (address && scl_inspect_space(address) == SCL_SPACE_PRIVATE))
        return false;
    loop->found_phi |= LLVMIsAPHINode(value) != NULL;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!advances_alone(loop, LLVMGetOperand(value, (unsigned)i)))
            return false;
    return true;
}

/* Whether the value is what was last read from memory, unchanged. */
static bool is_observation(struct loop *loop, LLVMValueRef value)
{
    if (!is_new(loop, value))
        return !LLVMIsConstant(value);
    if (LLVMIsALoadInst(value) || LLVMIsAAtomicCmpXchgInst(value))
        return true;
    if (!LLVMIsAPHINode(value) && !LLVMIsASelectInst(value) && !LLVMIsABitCastInst(value) &&
        !LLVMIsAExtractValueInst(value))
        return false;
    for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
        if (!is_observation(loop, LLVMGetOperand(value, (unsigned)i)))
            return false;
    return true;
}

static bool swaps_what_it_saw(struct loop *loop, LLVMValueRef instruction)
{
    loop->seen = (struct scl_map){0};
    return LLVMIsAAtomicCmpXchgInst(instruction) && is_inside(loop, LLVMGetOperand(instruction, 1)) &&
           is_observation(loop, LLVMGetOperand(instruction, 1));
}

static bool tells_whether_swapped(struct loop *loop, LLVMValueRef condition)
{
    if (LLVMIsACmpInst(condition))
        return is_observation(loop, LLVMGetOperand(condition, 0)) && is_observation(loop, LLVMGetOperand(condition, 1));
    return LLVMIsAExtractValueInst(condition) && swaps_what_it_saw(loop, LLVMGetOperand(condition, 0));
}

/* Looks at the blocks that every trip passes. */
static bool ends_by_itself(struct loop *loop)
{
    const struct scl_block *blocks = loop->cfg->blocks;
    bool swaps = false, ends_with_swap = false;
    for (unsigned b = loop->latch; b >= loop->header; b = blocks[b].parent) {
        SCL_EACH_IN_BLOCK (instruction, blocks[b].ref)
            swaps |= swaps_what_it_saw(loop, instruction);
        if (blocks[b].successor_count < 2 ||
            (blocks[b].successors[0] <= loop->latch && blocks[b].successors[1] <= loop->latch))
            continue;
        LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(blocks[b].ref));
        loop->seen = (struct scl_map){0};
        loop->found_phi = false;
        if (advances_alone(loop, condition) && loop->found_phi)
            return true;
        loop->seen = (struct scl_map){0};
        ends_with_swap |= tells_whether_swapped(loop, condition);
    }
    return swaps && ends_with_swap;
}

static bool waits(struct loop *loop)
{
    for (unsigned b = loop->header; b <= loop->latch; b++)
        SCL_EACH_IN_BLOCK (instruction, loop->cfg->blocks[b].ref)
            if (scl_engine_polls(instruction))
                return !ends_by_itself(loop);
    return false;
}

/* Only a work-item that goes round again yields: one that leaves may have just taken a lock. */
static void yield_before(struct scl_unit *unit, LLVMValueRef branch, unsigned back_edge)
{
    LLVMBasicBlockRef rest = scl_emit_split_before(unit, branch);
    if (LLVMIsConditional(branch)) {
        LLVMBasicBlockRef again = scl_emit_block(unit, "yield");
        LLVMBuildCondBr(unit->builder, LLVMGetCondition(branch), back_edge ? rest : again, back_edge ? again : rest);
        LLVMPositionBuilderAtEnd(unit->builder, again);
    }
    LLVMValueRef call = scl_emit_named(unit, SCL_YIELD, NULL, NULL, 0);
    scl_attribute_add(unit, call, SCL_ON_FUNCTION, "convergent", 0);
    LLVMBuildBr(unit->builder, rest);
}

bool scl_engine_place_yields(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_cfg cfg = scl_cfg_build(unit, lowering->item);
    bool *yields = SCL_NEW(unit, bool, cfg.count);
    for (unsigned b = 0; b < cfg.count; b++)
        yields[b] = cfg.blocks[b].is_header && waits(&(struct loop){unit, &cfg, b, cfg.blocks[b].end - 1, {0}, false});
    for (unsigned b = 0; b < cfg.count; b++) {
        const struct scl_block *latch = &cfg.blocks[cfg.blocks[b].end - 1];
        if (yields[b])
            yield_before(unit, LLVMGetBasicBlockTerminator(latch->ref), latch->successors[0] != b);
    }
    return true;
}
