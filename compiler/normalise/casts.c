/* Makes the program's casts from a real to an integer total. OpenCL C leaves the result to us when it is out of range,
 * but LLVM would take it as leave to drop the clamp in `clamp((int)x, 0, last)`.
 *
 *     fptosi float %x to i32, or call i32 @llvm.fptosi.sat(float %x)   =>   what convert_int(x) does
 *
 * Requires: the built-ins are not linked yet, since their casts are in range.
 * Ensures: no cast of the program's gives poison.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/emit.h"
#include "compiler/library/conversion.h"
#include "compiler/library/elements.h"

/* Steps `scalar` on until it is the type of the value's elements. */
static bool find_scalar(LLVMValueRef value, enum scl_scalar last, unsigned step, enum scl_scalar *scalar)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    for (; *scalar <= last; *scalar += step)
        if (scl_scalar_type(LLVMGetTypeContext(type), *scalar, scl_elements_count(type)) == type)
            return true;
    return false;
}

static void make_total(struct scl_unit *unit, LLVMValueRef cast, bool is_signed)
{
    LLVMValueRef real = LLVMGetOperand(cast, 0);
    struct scl_conversion conversion = {.from = SCL_SCALAR_HALF, .to = is_signed ? SCL_SCALAR_CHAR : SCL_SCALAR_UCHAR};
    if (!find_scalar(real, SCL_SCALAR_DOUBLE, 1, &conversion.from) ||
        !find_scalar(cast, SCL_SCALAR_ULONG, 2, &conversion.to))
        return;
    LLVMPositionBuilderBefore(unit->builder, cast);
    scl_emit_replace(cast, scl_conversion_emit(unit, conversion, real));
}

bool scl_normalise_casts(struct scl_lowering *lowering)
{
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            if (LLVMIsAFPToSIInst(instruction) || scl_inspect_call(instruction, "llvm.fptosi.sat."))
                make_total(lowering->unit, instruction, true);
            else if (LLVMIsAFPToUIInst(instruction) || scl_inspect_call(instruction, "llvm.fptoui.sat."))
                make_total(lowering->unit, instruction, false);
        }
    return true;
}
