/* Starts each private variable as zeros, so that a kernel cannot read what an earlier one left on the stack.
 *
 * Requires: no optimiser has yet taken an unset variable for any value that it likes.
 */
#include "compiler/safety/safety.h"

#include "compiler/ir/emit.h"

bool scl_safety_zero_privates(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module) {
        struct scl_list variables = scl_inspect_variables(unit, function);
        for (unsigned i = 0; i < variables.count; i++) {
            LLVMValueRef variable = variables.items[i], after = variable;
            while (LLVMIsAAllocaInst(after))
                after = LLVMGetNextInstruction(after);
            LLVMPositionBuilderBefore(unit->builder, after);
            LLVMTypeRef type = LLVMGetAllocatedType(variable);
            if (scl_inspect_is_scalar(type))
                LLVMBuildStore(unit->builder, LLVMConstNull(type), variable);
            else
                LLVMBuildMemSet(unit->builder, variable, LLVMConstNull(scl_emit_int_type(unit, 8)),
                                scl_emit_i64(unit, (int64_t)scl_inspect_alloca_bytes(unit, variable)),
                                LLVMGetAlignment(variable));
        }
    }
    return true;
}
