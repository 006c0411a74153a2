/* Drops the assumptions that LLVM's passes have added. One that holds for a work-item need not hold for the inactive
 * lanes beside it, so it would have to be scalarised.
 *
 * Requires: loops are unrolled.   Ensures: no function calls llvm.assume.
 */
#include "compiler/vector/vector.h"

#include "compiler/ir/inspect.h"

bool scl_vector_drop_assumptions(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (scl_inspect_call(instruction, "llvm.assume"))
                LLVMInstructionEraseFromParent(instruction);
    return true;
}
