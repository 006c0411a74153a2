/* Marks the places where a work-item must fail its launch, before an optimiser can assume that none gets there.
 *
 *     unreachable, or call void @llvm.trap()   =>   call void @__scl_fail()
 *                                                   unreachable
 *
 * Requires: nothing has been optimised.
 * Ensures: llvm.trap is not called, and llvm.debugtrap only where the checker called __scl_stop.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

static void fail_before(struct scl_unit *unit, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(unit->builder, instruction);
    scl_primitive_emit(unit, SCL_PRIMITIVE_FAIL, NULL, NULL, 0);
}

bool scl_normalise_traps(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            if (LLVMIsAUnreachableInst(instruction)) {
                fail_before(unit, instruction);
            } else if (scl_inspect_call(instruction, "llvm.trap") || scl_inspect_call(instruction, "llvm.debugtrap")) {
                fail_before(unit, instruction);
                scl_emit_split_before(unit, instruction);
                LLVMBuildUnreachable(unit->builder);
                LLVMInstructionEraseFromParent(instruction);
            } else if (scl_primitive_is(instruction, SCL_PRIMITIVE_STOP)) {
                LLVMPositionBuilderBefore(unit->builder, instruction);
                scl_emit_named(unit, "llvm.debugtrap", NULL, NULL, 0);
                LLVMInstructionEraseFromParent(instruction);
            }
        }
    return true;
}
