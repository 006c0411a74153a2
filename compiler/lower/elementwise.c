/* Binds the library's calls of SLEEF, and of the CPU's estimates, to the forms that give the same bits at every width.
 *
 *     call float @__scl_sleef_sinf_u10(float %x)   =>   call float @Sleef_finz_sinf1_u10purecfma(float %x)
 *
 * Requires: the module is retargeted.
 * Ensures: no element-wise primitive is called.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <string.h>

enum { MAX_ARGUMENTS = 3, NARROWEST_BITS = 128 };

static void mark_pure(struct scl_unit *unit, LLVMValueRef function)
{
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < SCL_COUNT(attributes); i++)
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, attributes[i], 0);
}

static LLVMTypeRef element_type(LLVMValueRef call)
{
    return scl_inspect_is(call, LLVMVectorTypeKind) ? LLVMGetElementType(LLVMTypeOf(call)) : LLVMTypeOf(call);
}

/* `lanes` is 1 for the scalar form. */
static LLVMValueRef call_sleef(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments,
                               unsigned lanes)
{
    struct scl_unit *unit = lowering->unit;
    const char *name = scl_primitive_suffix(call);
    name = scl_unit_format(unit, "%.*s", (int)strcspn(name, "."), name);
    const char *accuracy = strrchr(name, '_');
    bool is_double = LLVMGetTypeKind(element_type(call)) == LLVMDoubleTypeKind;
    const char *suffix = scl_target_sleef_suffix(&lowering->target, lanes == 1 ? 0 : lanes * (is_double ? 64 : 32));
    const char *symbol = scl_unit_format(unit, "Sleef_%s_%.*s%s%u%s%s", lowering->target.has_fma ? "finz" : "cinz",
                                         (int)(accuracy - name), name, is_double ? "d" : "", lanes, accuracy, suffix);
    LLVMValueRef result =
        scl_emit_named(unit, symbol, LLVMTypeOf(arguments[0]), arguments, LLVMGetNumArgOperands(call));
    mark_pure(unit, scl_inspect_callee(result));
    return result;
}

static LLVMValueRef call_native(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments,
                                unsigned lanes)
{
    struct scl_unit *unit = lowering->unit;
    if (scl_primitive_is(call, SCL_PRIMITIVE_SLEEF))
        return call_sleef(lowering, call, arguments, lanes);
    if (!lowering->target.estimate_bits)
        return LLVMConstNull(LLVMTypeOf(arguments[0]));
    if (lanes > 1)
        return scl_target_estimate_inverse_root(unit, &lowering->target, arguments[0]);
    LLVMValueRef copies = scl_emit_splat(unit, arguments[0], NARROWEST_BITS / 32);
    return LLVMBuildExtractElement(unit->builder, scl_target_estimate_inverse_root(unit, &lowering->target, copies),
                                   scl_emit_i32(unit, 0), "");
}

LLVMValueRef scl_lower_call_elementwise(struct scl_lowering *lowering, LLVMValueRef call, LLVMValueRef *arguments)
{
    struct scl_unit *unit = lowering->unit;
    if (!scl_inspect_is(arguments[0], LLVMVectorTypeKind))
        return call_native(lowering, call, arguments, 1);

    unsigned element_bits = 8 * (unsigned)scl_inspect_bytes(unit, element_type(call));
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

/* Returns its entry in the list of vector forms. */
static const char *declare_vector_form(struct scl_unit *unit, LLVMValueRef scalar, LLVMTypeRef element, unsigned lanes)
{
    const char *name = scl_unit_format(unit, "%s.%u", scl_inspect_name(scalar), lanes);
    LLVMTypeRef type = LLVMVectorType(element, lanes), parameters[MAX_ARGUMENTS] = {type, type, type};
    unsigned count = LLVMCountParams(scalar);
    mark_pure(unit, LLVMGetOrInsertFunction(unit->module, name, strlen(name),
                                            LLVMFunctionType(type, parameters, count, false)));
    return scl_unit_format(unit, "_ZGV_LLVM_N%u%.*s_%s(%s)", lanes, (int)count, "vvv", scl_inspect_name(scalar), name);
}

/* Requires: nothing drops unused declarations before LLVM's vectorisers run.
 * Ensures: they know the vector forms of each element-wise primitive.
 */
bool scl_lower_offer_vector_forms(struct scl_lowering *lowering)
{
    static const char key[] = "vector-function-abi-variant";
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_primitive_calls_with(unit, SCL_TRAIT_ELEMENTWISE);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], scalar = scl_inspect_callee(call);
        const char *forms = declare_vector_form(unit, scalar, LLVMTypeOf(call), 2);
        for (unsigned lanes = 4; lanes * 32 <= lowering->target.vector_bits; lanes *= 2)
            forms = scl_unit_format(unit, "%s,%s", forms, declare_vector_form(unit, scalar, LLVMTypeOf(call), lanes));
        scl_attribute_remove(call, SCL_ON_FUNCTION, "nobuiltin");
        LLVMAddCallSiteAttribute(
            call, SCL_ON_FUNCTION,
            LLVMCreateStringAttribute(unit->context, key, sizeof key - 1, forms, (unsigned)strlen(forms)));
    }
    return true;
}

bool scl_lower_elementwise(struct scl_lowering *lowering)
{
    struct scl_values calls = scl_primitive_calls_with(lowering->unit, SCL_TRAIT_ELEMENTWISE);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], arguments[MAX_ARGUMENTS] = {0};
        for (unsigned a = 0; a < LLVMGetNumArgOperands(call); a++)
            arguments[a] = LLVMGetOperand(call, a);
        LLVMPositionBuilderBefore(lowering->unit->builder, call);
        scl_emit_replace(call, scl_lower_call_elementwise(lowering, call, arguments));
    }
    return true;
}
