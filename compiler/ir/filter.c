/* Recognises the filter of a loop. */
#include "compiler/ir/filter.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

static bool only_computes(LLVMBasicBlockRef block)
{
    SCL_EACH_IN_BLOCK (instruction, block)
        if (scl_ir_has_side_effects(instruction) || (LLVMIsACallInst(instruction) && scl_ir_reads_memory(instruction)))
            return false;
    return true;
}

LLVMValueRef scl_filter_find(const struct scl_cfg *cfg, unsigned header, unsigned *idle_successor)
{
    unsigned last = cfg->blocks[header].end - 1;
    const struct scl_block *first = &cfg->blocks[header], *latch = &cfg->blocks[last];
    if (last == header || first->successor_count < 2 || latch->successor_count < 2)
        return NULL;
    *idle_successor = first->successors[1] == last;
    bool is_filter = first->successors[*idle_successor] == last && first->successors[1 - *idle_successor] < last &&
                     only_computes(first->ref) && only_computes(latch->ref);
    return is_filter ? LLVMGetCondition(LLVMGetBasicBlockTerminator(first->ref)) : NULL;
}

bool scl_filter_keeps(const struct scl_cfg *cfg, unsigned header, LLVMValueRef phi)
{
    LLVMBasicBlockRef latch = cfg->blocks[cfg->blocks[header].end - 1].ref;
    LLVMValueRef next = scl_inspect_incoming(phi, latch);
    return LLVMIsAPHINode(next) && LLVMGetInstructionParent(next) == latch &&
           scl_inspect_incoming(next, cfg->blocks[header].ref) == phi;
}
