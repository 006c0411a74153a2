/* Starts each private variable as zeros, so that a kernel cannot read what an earlier one left on the stack; or, for
 * SOFTCL_SHUFFLE, as noise.
 *
 * Requires: no optimiser has yet taken an unset variable for any value that it likes.
 * Ensures: no private variable is read before it is set.
 */
#include "compiler/safety/safety.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

/* The call can be deleted where the variable is set before it is read. */
static LLVMValueRef emit_noise(struct scl_unit *unit, int32_t variable)
{
    LLVMValueRef number = scl_emit_i32(unit, variable);
    LLVMValueRef call = scl_primitive_emit(unit, SCL_HOST_NOISE, scl_emit_int_type(unit, 8), &number, 1);
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < SCL_COUNT(attributes); i++)
        scl_attribute_add(unit, LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, attributes[i], 0);
    return call;
}

bool scl_safety_fill_privates(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    bool zeroes = lowering->variant->flags & SCL_VARIANT_ZEROED;
    int32_t count = 0;
    SCL_EACH_FUNCTION (function, unit->module) {
        struct scl_values variables = scl_inspect_variables(unit, function);
        for (unsigned i = 0; i < variables.count; i++) {
            LLVMValueRef variable = variables.items[i], after = variable;
            while (LLVMIsAAllocaInst(after))
                after = LLVMGetNextInstruction(after);
            LLVMPositionBuilderBefore(unit->builder, after);
            LLVMTypeRef type = LLVMGetAllocatedType(variable);
            if (zeroes && scl_inspect_is_scalar(type))
                LLVMBuildStore(unit->builder, LLVMConstNull(type), variable);
            else
                LLVMBuildMemSet(unit->builder, variable,
                                zeroes ? LLVMConstNull(scl_emit_int_type(unit, 8)) : emit_noise(unit, count++),
                                scl_emit_i64(unit, (int64_t)scl_inspect_alloca_bytes(unit, variable)),
                                LLVMGetAlignment(variable));
        }
    }
    return true;
}
