/* Moves a test that never changes, and that guards all of a loop's work, in front of the loop.
 *
 *     for (...) if (x < width) work();   =>   if (x < width) for (...) work();
 *
 * LLVM's unswitching would copy loops for other tests too, and a gang whose lanes disagree would run both copies.
 *
 * Requires: loops are formed, and invariant code is outside them.   Ensures: no loop opens with such a test.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

static bool only_computes(LLVMBasicBlockRef block)
{
    SCL_EACH_IN_BLOCK (instruction, block)
        if (scl_ir_has_side_effects(instruction) || (LLVMIsACallInst(instruction) && scl_ir_reads_memory(instruction)))
            return false;
    return true;
}

/* What `value` is after a loop whose every trip goes straight from the header to the latch; NULL if that is unknown. */
static LLVMValueRef value_if_skipped(const struct scl_cfg *cfg, unsigned header, LLVMValueRef value)
{
    const struct scl_block *first = &cfg->blocks[header], *latch = &cfg->blocks[first->end - 1];
    if (scl_cfg_is_invariant(cfg, value, header))
        return value;
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != latch->ref)
        return NULL;
    LLVMValueRef carried = scl_inspect_incoming(value, first->ref);
    bool is_kept = LLVMIsAPHINode(carried) && LLVMGetInstructionParent(carried) == first->ref &&
                   scl_inspect_incoming(carried, latch->ref) == value;
    return is_kept ? scl_inspect_incoming(carried, cfg->blocks[first->parent].ref) : NULL;
}

static void unswitch(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header)
{
    unsigned last = cfg->blocks[header].end - 1;
    const struct scl_block *first = &cfg->blocks[header], *latch = &cfg->blocks[last];
    if (last == header || first->successor_count < 2 || latch->successor_count < 2)
        return;
    LLVMValueRef test = LLVMGetBasicBlockTerminator(first->ref), condition = LLVMGetCondition(test);
    unsigned skip = first->successors[1] == last;
    const struct scl_block *exit = &cfg->blocks[latch->successors[latch->successors[0] == header]];
    if (first->successors[skip] != last || !scl_cfg_is_invariant(cfg, condition, header) ||
        exit->predecessor_count > 1 || !only_computes(first->ref) || !only_computes(latch->ref))
        return;
    SCL_EACH_PHI (phi, exit->ref)
        if (!value_if_skipped(cfg, header, LLVMGetIncomingValue(phi, 0)))
            return;

    LLVMBasicBlockRef before = cfg->blocks[first->parent].ref;
    SCL_EACH_PHI (phi, exit->ref)
        LLVMAddIncoming(phi, (LLVMValueRef[]){value_if_skipped(cfg, header, LLVMGetIncomingValue(phi, 0))}, &before, 1);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(unit->builder, before);
    LLVMBuildCondBr(unit->builder, condition, skip ? first->ref : exit->ref, skip ? exit->ref : first->ref);
    LLVMSetCondition(test, scl_emit_integer(LLVMTypeOf(condition), skip));
}

bool scl_vector_unswitch_guards(struct scl_lowering *lowering)
{
    struct scl_cfg cfg = scl_cfg_build(lowering->unit, lowering->item);
    for (unsigned b = 0; b < cfg.count; b++)
        if (cfg.blocks[b].is_header)
            unswitch(lowering->unit, &cfg, b);
    return true;
}
