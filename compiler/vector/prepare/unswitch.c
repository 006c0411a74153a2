/* Moves a filter that never changes in front of its loop.
 *
 *     for (...) if (x < width) work();   =>   if (x < width) for (...) work();
 *
 * LLVM's unswitching would copy loops for other tests too, and a gang whose lanes disagree would run both copies.
 *
 * Requires: loops are formed, and invariant code is outside them.   Ensures: no loop has such a filter.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/filter.h"

/* What `value` is after a loop whose every trip is idle; NULL if that is unknown. */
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
    unsigned skip;
    LLVMValueRef condition = scl_filter_find(cfg, header, &skip);
    if (!condition || !scl_cfg_is_invariant(cfg, condition, header))
        return;
    const struct scl_block *first = &cfg->blocks[header], *latch = &cfg->blocks[first->end - 1];
    const struct scl_block *exit = &cfg->blocks[latch->successors[latch->successors[0] == header]];
    if (exit->predecessor_count > 1)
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
    LLVMSetCondition(LLVMGetBasicBlockTerminator(first->ref), scl_emit_integer(LLVMTypeOf(condition), skip));
}

bool scl_vector_unswitch_filters(struct scl_lowering *lowering)
{
    struct scl_cfg cfg = scl_cfg_build(lowering->unit, lowering->item);
    for (unsigned b = 0; b < cfg.count; b++)
        if (cfg.blocks[b].is_header)
            unswitch(lowering->unit, &cfg, b);
    return true;
}
