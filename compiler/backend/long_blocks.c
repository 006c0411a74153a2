/* Cuts long basic blocks into pieces, because the time that LLVM takes to select and schedule instructions grows much
 * faster than a block's length.
 *
 * Requires: no optimisation follows.
 * Ensures: no block is much longer than PIECE_INSTRUCTIONS.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"

enum { PIECE_INSTRUCTIONS = 500 };

static void cut(struct scl_unit *unit, LLVMBasicBlockRef block)
{
    unsigned left = 0, passed = 0;
    SCL_EACH_IN_BLOCK (instruction, block)
        left++;
    struct scl_values starts = {0};
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); left > PIECE_INSTRUCTIONS;
         next = LLVMGetNextInstruction(next), left--) {
        /* Phis must open their block, and a variable outside the first block would be made at run time. */
        if (LLVMIsAPHINode(next) || LLVMIsAAllocaInst(next) || ++passed < PIECE_INSTRUCTIONS)
            continue;
        scl_emit_split_before(unit, next);
        LLVMBuildBr(unit->builder, block);
        scl_values_add(unit, &starts, next);
        passed = 0;
    }
    /* The code generator would join the pieces again, but leaves alone a block whose address is taken. */
    for (unsigned i = 0; i < starts.count; i++)
        LLVMBlockAddress(LLVMGetBasicBlockParent(block), LLVMGetInstructionParent(starts.items[i]));
}

bool scl_backend_cut_long_blocks(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_BLOCK (block, function)
            cut(lowering->unit, block);
    return true;
}
