/* Makes a sub-group run in step, as a GPU's warp does, for code that leaves out barriers on the strength of that.
 *
 *     store i32 %x, ptr addrspace(3) %p   =>   __scl_lanes_barrier(); store ...; __scl_lanes_barrier();
 *
 * So every lane has made its earlier loads before any stores, and sees the store in its later ones.
 *
 * Requires: inlining is still to be chosen, since a function with a barrier must be inlined.
 * Ensures: the lanes meet before and after each write to memory that they may share.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"

static bool writes_shared_memory(LLVMValueRef instruction)
{
    LLVMValueRef address = LLVMIsAMemIntrinsic(instruction) ? LLVMGetOperand(instruction, 0)
                           : LLVMIsALoadInst(instruction)   ? NULL
                                                            : scl_inspect_address(instruction);
    while (address && (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address)) &&
           scl_inspect_space(address) == SCL_SPACE_GENERIC)
        address = LLVMGetOperand(address, 0);
    return address && scl_inspect_space(address) != SCL_SPACE_PRIVATE;
}

static void meet_before(struct scl_unit *unit, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(unit->builder, instruction);
    scl_attribute_add(unit, scl_primitive_emit(unit, SCL_PRIMITIVE_LANES_BARRIER, NULL, NULL, 0), SCL_ON_FUNCTION,
                      "convergent", 0);
}

bool scl_lower_keep_in_step(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (writes_shared_memory(instruction)) {
                meet_before(lowering->unit, instruction);
                meet_before(lowering->unit, LLVMGetNextInstruction(instruction));
            }
    return true;
}
