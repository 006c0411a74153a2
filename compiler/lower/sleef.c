/* Binds the library's calls of SLEEF to the forms that give the same bits at every width.
 *
 *     call float @__scl_sleef_sinf_u10(float %x)   =>   call float @Sleef_finz_sinf1_u10purecfma(float %x)
 *
 * Requires: the module is retargeted.
 * Ensures: no __scl_sleef_ function is called.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <string.h>

enum { MAX_ARGUMENTS = 3, NARROWEST_BITS = 128 };

/* `lanes` is 1 for the scalar form. */
static LLVMValueRef call_native(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments,
                                unsigned lanes)
{
    struct scl_unit *unit = lowering->unit;
    const char *name = scl_primitive_suffix(call), *accuracy = strrchr(name, '_');
    bool is_double = scl_inspect_is(call, LLVMDoubleTypeKind);
    const char *suffix = scl_target_sleef_suffix(&lowering->target, lanes == 1 ? 0 : lanes * (is_double ? 64 : 32));
    const char *symbol = scl_unit_format(unit, "Sleef_%s_%.*s%s%u%s%s", lowering->target.has_fma ? "finz" : "cinz",
                                         (int)(accuracy - name), name, is_double ? "d" : "", lanes, accuracy, suffix);
    LLVMValueRef result =
        scl_emit_named(unit, symbol, LLVMTypeOf(arguments[0]), arguments, LLVMGetNumArgOperands(call));
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < SCL_COUNT(attributes); i++)
        scl_attribute_add(unit, scl_inspect_callee(result), SCL_ON_FUNCTION, attributes[i], 0);
    return result;
}

LLVMValueRef scl_lower_call_sleef(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments)
{
    struct scl_unit *unit = lowering->unit;
    if (!scl_inspect_is(arguments[0], LLVMVectorTypeKind))
        return call_native(lowering, call, arguments, 1);

    unsigned element_bits = 8 * (unsigned)scl_inspect_bytes(unit, LLVMTypeOf(call));
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(arguments[0])), step = NARROWEST_BITS / element_bits;
    while (step < lanes && step * element_bits < lowering->target.vector_bits)
        step *= 2;
    unsigned count = (lanes + step - 1) / step;
    LLVMValueRef *results = SCL_NEW(unit, LLVMValueRef, count), pieces[MAX_ARGUMENTS] = {0};
    for (unsigned i = 0; i < count; i++) {
        /* A poison lane must not make the callee's branches undefined. */
        for (unsigned a = 0; a < LLVMGetNumArgOperands(call); a++)
            pieces[a] = LLVMBuildFreeze(unit->builder, scl_emit_slice(unit, arguments[a], step, i * step, 1), "");
        results[i] = call_native(lowering, call, pieces, step);
    }
    return scl_emit_slice(unit, scl_emit_concatenate(unit, results, count), lanes, 0, 1);
}

bool scl_lower_sleef(struct scl_lowering *lowering)
{
    struct scl_values calls = scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_SLEEF);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], arguments[MAX_ARGUMENTS] = {0};
        for (unsigned a = 0; a < LLVMGetNumArgOperands(call); a++)
            arguments[a] = LLVMGetOperand(call, a);
        LLVMPositionBuilderBefore(lowering->unit->builder, call);
        scl_emit_replace(call, scl_lower_call_sleef(lowering, call, arguments));
    }
    return true;
}
