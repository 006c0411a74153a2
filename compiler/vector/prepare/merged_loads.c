/* Moves a load back into the branches from which LLVM merged it. One of them is often the quick way for the interior of
 * a picture, with consecutive addresses, while the merged address would need a gather.
 *
 *     %p = phi [%a, %left], [%b, %right]   =>   %x = phi [(load %a), %left], [(load %b), %right]
 *     %x = load %p
 *
 * Requires: loops are formed.   Ensures: no such load is left at the start of a block, unless it heads a loop.
 */
#include "compiler/vector/vector.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

/* Whether the address is a phi that serves only this load, and the load runs whenever one of its blocks ends. */
static bool is_merged(const struct scl_cfg *cfg, unsigned b, LLVMValueRef load)
{
    const struct scl_block *block = &cfg->blocks[b];
    LLVMValueRef phi = LLVMIsALoadInst(load) ? LLVMIsAPHINode(LLVMGetOperand(load, 0)) : NULL;
    if (!phi || LLVMGetInstructionParent(phi) != block->ref || !scl_inspect_has_one_use(phi) || block->is_header ||
        LLVMCountIncoming(phi) != block->predecessor_count)
        return false;
    for (unsigned i = 0; i < block->predecessor_count; i++)
        if (cfg->blocks[block->predecessors[i]].successor_count != 1)
            return false;
    return true;
}

static void separate(struct scl_unit *unit, LLVMValueRef load)
{
    LLVMValueRef addresses = LLVMGetOperand(load, 0);
    LLVMPositionBuilderBefore(unit->builder, addresses);
    LLVMValueRef values = LLVMBuildPhi(unit->builder, LLVMTypeOf(load), "");
    for (unsigned i = 0; i < LLVMCountIncoming(addresses); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(addresses, i);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef copy = scl_emit_clone(unit, load);
        LLVMSetOperand(copy, 0, LLVMGetIncomingValue(addresses, i));
        LLVMAddIncoming(values, &copy, &from, 1);
    }
    scl_emit_replace(load, values);
    LLVMInstructionEraseFromParent(addresses);
}

bool scl_vector_separate_loads(struct scl_lowering *lowering)
{
    struct scl_cfg cfg = scl_cfg_build(lowering->unit, lowering->item);
    for (unsigned b = 0; b < cfg.count; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg.blocks[b].ref) {
            if (scl_ir_has_side_effects(instruction))
                break;
            if (is_merged(&cfg, b, instruction))
                separate(lowering->unit, instruction);
        }
    return true;
}
