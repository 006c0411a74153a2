/* Guesses the stride of an index that is mirrored, wrapped or replaced at a border, in a way that no rule follows.
 *
 * Most gangs lie away from the border, where the index is the operand that rises with the lanes. The guard of such a
 * guess compares every lane, so a wrong one costs a few instructions, and only where the value becomes an address.
 */
#include "compiler/vector/analysis/analysis.h"

#include "compiler/ir/inspect.h"

#include <stdlib.h>

int64_t scl_shape_guess_stride(const struct scl_analysis *analysis, LLVMValueRef instruction)
{
    if (!scl_inspect_is(instruction, LLVMIntegerTypeKind))
        return 0;
    if (scl_inspect_call(instruction, "llvm.abs."))
        return llabs(scl_analysis_shape(analysis, LLVMGetOperand(instruction, 0)).stride);
    /* What leaves a loop by itself may be unchanged only if the loop tests it first. */
    bool chooses = LLVMIsAPHINode(instruction)
                       ? LLVMCountIncoming(instruction) > 1 || LLVMIsAPHINode(LLVMGetOperand(instruction, 0))
                       : LLVMIsASelectInst(instruction) || scl_shape_clamp_sign(instruction) >= 0;
    for (unsigned i = 0; chooses && i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        int64_t stride = scl_analysis_shape(analysis, LLVMGetOperand(instruction, i)).stride;
        if (stride > 0)
            return stride;
    }
    return 0;
}
