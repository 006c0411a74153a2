/* Puts in registers the variables that are only reached through a cast to the generic space.
 *
 *     %p = addrspacecast ptr %x to ptr addrspace(4)
 *     store i32 1, ptr addrspace(4) %p                =>   store i32 1, ptr %x, which mem2reg then removes
 *
 * Unoptimised C++ reaches every variable so, and each `this` too. A pointer that stayed in memory would lose its
 * bounds, and have to be looked up among all the variables.
 *
 * Requires: the program's own functions are inlined.   Ensures: no load or store goes through a cast of a variable.
 */
#include "compiler/check/check.h"

#include "compiler/ir/inspect.h"

#include <llvm-c/Transforms/PassBuilder.h>

/* Each round sees through one more level of references. */
enum { MOST_ROUNDS = 8 };

static bool bypass_casts(LLVMValueRef function)
{
    bool has_changed = false;
    SCL_EACH_INSTRUCTION (cast, function) {
        if (!LLVMIsAAddrSpaceCastInst(cast) || scl_inspect_space(cast) != SCL_SPACE_GENERIC ||
            !LLVMIsAAllocaInst(LLVMGetOperand(cast, 0)))
            continue;
        SCL_EACH_USE (use, cast) {
            LLVMValueRef access = LLVMGetUser(use);
            unsigned operand = LLVMIsAStoreInst(access) != NULL;
            if ((operand || LLVMIsALoadInst(access)) && use == LLVMGetOperandUse(access, operand)) {
                LLVMSetOperand(access, operand, LLVMGetOperand(cast, 0));
                has_changed = true;
            }
        }
        if (!LLVMGetFirstUse(cast)) {
            LLVMInstructionEraseFromParent(cast);
            has_changed = true;
        }
    }
    return has_changed;
}

bool scl_check_promote(struct scl_lowering *lowering)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        for (int round = 0; round < MOST_ROUNDS && bypass_casts(function); round++)
            LLVMConsumeError(LLVMRunPassesOnFunction(function, "mem2reg", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    return true;
}
