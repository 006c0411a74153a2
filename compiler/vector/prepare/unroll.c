/* Marks loops for LLVM to unroll. */
#include "compiler/vector/vector.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SMALL_BYTES = 256, MOST_STEPS = 6, MOST_INSTRUCTIONS = 1000 };

void scl_vector_mark_unrolled(struct scl_unit *unit, LLVMBasicBlockRef latch, unsigned count)
{
    const char *name = count ? "llvm.loop.unroll.count" : "llvm.loop.unroll.full";
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch);
    LLVMMetadataRef wish[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                              LLVMValueAsMetadata(scl_emit_i32(unit, count))};
    LLVMMetadataRef self = LLVMTemporaryMDNode(unit->context, NULL, 0);
    LLVMMetadataRef operands[] = {self, LLVMMDNodeInContext2(unit->context, wish, count ? 2 : 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(unit->context, operands, 2);
    LLVMMetadataReplaceAllUsesWith(self, loop);
    LLVMSetMetadata(branch, scl_attribute_metadata(unit, "llvm.loop"), LLVMMetadataAsValue(unit->context, loop));
}

/* Whether `value` is scaled and added into an address in a small variable. */
static bool leads_to_variable(struct scl_unit *unit, LLVMValueRef value, unsigned steps)
{
    SCL_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = scl_inspect_opcode(user);
        bool scales = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl ||
                      opcode == LLVMSExt || opcode == LLVMZExt;
        if (scales && steps && leads_to_variable(unit, user, steps - 1))
            return true;
        while (LLVMIsAGetElementPtrInst(user))
            user = LLVMGetOperand(user, 0);
        if (LLVMIsAAllocaInst(user) && scl_inspect_alloca_bytes(unit, user) <= SMALL_BYTES)
            return true;
    }
    return false;
}

/* A loop that counts through a small private array is unrolled whole, however long its body. The indices then become
 * constants, and the array registers.
 */
static void mark_loops(struct scl_lowering *lowering, LLVMValueRef function)
{
    unsigned count = 0;
    SCL_EACH_INSTRUCTION (instruction, function)
        if (++count > MOST_INSTRUCTIONS)
            return;
    SCL_EACH_BLOCK (block, function)
        SCL_EACH_PHI (phi, block)
            for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
                LLVMValueRef next = LLVMGetIncomingValue(phi, i);
                if (scl_inspect_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == phi &&
                    leads_to_variable(lowering->unit, phi, MOST_STEPS))
                    scl_vector_mark_unrolled(lowering->unit, LLVMGetIncomingBlock(phi, i), 0);
            }
}

/* Requires: loops are rotated.   Ensures: each such loop is marked for LLVM to unroll, unless its function is large. */
bool scl_vector_request_unrolling(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        mark_loops(lowering, function);
    return true;
}
