/* A scalar function without branches is copied with every operation widened, so that a kernel written in wide vectors
 * keeps them. Any other is called once for each element.
 *
 *     %r = call i32 @llvm.smax.i32(i32 %x, i32 %y)   =>   %r = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %x, ...)
 */
#include "compiler/library/derive.h"

#include "compiler/library/elements.h"

#include <string.h>

static LLVMValueRef apply(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width);

static bool is_number(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

static unsigned count_inputs(LLVMValueRef step)
{
    return LLVMIsACallInst(step) ? LLVMGetNumArgOperands(step) : (unsigned)LLVMGetNumOperands(step);
}

/* Whether the function has no branch, and only computes numbers from numbers. */
static bool is_straight(LLVMValueRef function)
{
    if (LLVMCountBasicBlocks(function) != 1)
        return false;
    SCL_EACH_INSTRUCTION (step, function) {
        if ((!is_number(step) && !LLVMIsAReturnInst(step)) || count_inputs(step) > SCL_MAX_PARAMETERS)
            return false;
        for (unsigned i = 0; i < count_inputs(step); i++)
            if (!is_number(LLVMGetOperand(step, i)))
                return false;
    }
    return true;
}

/* The vector form of an instruction other than a call. */
static LLVMValueRef widen_step(struct scl_unit *unit, LLVMValueRef step, LLVMValueRef *inputs, unsigned width)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
    for (unsigned i = 0; i < count_inputs(step); i++)
        inputs[i] = scl_elements_spread(unit, inputs[i], width);
    if (LLVMIsACastInst(step))
        return LLVMBuildCast(builder, opcode, inputs[0], LLVMVectorType(LLVMTypeOf(step), width), "");
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(step), inputs[0], inputs[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(step), inputs[0], inputs[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, inputs[0], inputs[1], inputs[2], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, inputs[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, inputs[0], "");
    default:
        return LLVMBuildBinOp(builder, opcode, inputs[0], inputs[1], "");
    }
}

/* Emits the function's body in place. */
static LLVMValueRef widen_body(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    struct scl_map widened = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        scl_map_set(unit, &widened, LLVMGetParam(function, i), arguments[i]);

    for (LLVMValueRef step = scl_inspect_first(function);; step = LLVMGetNextInstruction(step)) {
        LLVMValueRef inputs[SCL_MAX_PARAMETERS] = {0};
        for (unsigned i = 0; i < count_inputs(step); i++) {
            LLVMValueRef operand = LLVMGetOperand(step, i);
            inputs[i] = LLVMIsConstant(operand) ? operand : scl_map_get(&widened, operand);
        }
        if (LLVMIsAReturnInst(step))
            return inputs[0];
        scl_map_set(unit, &widened, step,
                    LLVMIsACallInst(step) ? apply(unit, LLVMGetCalledValue(step), inputs, width)
                                          : widen_step(unit, step, inputs, width));
    }
}

/* Returns the vector form of an intrinsic that is overloaded on its first parameter alone, else NULL. */
static LLVMValueRef widen_intrinsic(struct scl_unit *unit, LLVMValueRef function, unsigned width)
{
    unsigned id = LLVMGetIntrinsicID(function);
    if (!id || !LLVMIntrinsicIsOverloaded(id))
        return NULL;
    size_t length;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, 0));
    LLVMIntrinsicGetName(id, &length);
    if (strchr(scl_inspect_name(function) + length + 1, '.'))
        return NULL;
    type = LLVMVectorType(type, width);
    return LLVMGetIntrinsicDeclaration(unit->module, id, &type, 1);
}

static LLVMValueRef call_for_each(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(function)), width));
    for (unsigned lane = 0; lane < width; lane++) {
        LLVMValueRef elements[SCL_MAX_PARAMETERS];
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            elements[i] = scl_elements_get(unit, arguments[i], lane);
        result = scl_elements_set(unit, result, lane, scl_emit_call(unit, function, elements));
    }
    return result;
}

/* Applies a scalar function to each element. With no vector among the arguments, the result is a scalar too. */
static LLVMValueRef apply(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments, unsigned width)
{
    bool has_vector = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        has_vector |= scl_elements_count(LLVMTypeOf(arguments[i])) > 1;
    if (!has_vector)
        return scl_emit_call(unit, function, arguments);

    LLVMValueRef intrinsic = widen_intrinsic(unit, function, width);
    if (intrinsic) {
        for (unsigned i = 0; i < LLVMCountParams(intrinsic); i++)
            arguments[i] =
                scl_elements_spread(unit, arguments[i], scl_elements_count(LLVMTypeOf(LLVMGetParam(intrinsic, i))));
        return scl_emit_call(unit, intrinsic, arguments);
    }
    return is_straight(function) ? widen_body(unit, function, arguments, width)
                                 : call_for_each(unit, function, arguments, width);
}

/* Each call gets a pointer to its own element of the output. */
static LLVMValueRef apply_with_output(struct scl_unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                                      const struct scl_signature_type *output)
{
    unsigned last = LLVMCountParams(function) - 1;
    LLVMTypeRef pointee = scl_scalar_type(unit->context, output->scalar, 1);
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(returned, output->width));
    for (unsigned lane = 0; lane < output->width; lane++) {
        LLVMValueRef elements[SCL_MAX_PARAMETERS];
        for (unsigned i = 0; i < last; i++)
            elements[i] = scl_elements_get(unit, arguments[i], lane);
        LLVMValueRef index = scl_emit_i64(unit, lane);
        elements[last] = LLVMBuildInBoundsGEP2(unit->builder, pointee, arguments[last], &index, 1, "");
        result = scl_elements_set(unit, result, lane, scl_emit_call(unit, function, elements));
    }
    return result;
}

LLVMValueRef scl_derive_emit(struct scl_unit *unit, const struct scl_signature *signature, LLVMValueRef function,
                             LLVMValueRef element)
{
    LLVMValueRef arguments[SCL_MAX_PARAMETERS] = {0};
    const struct scl_signature_type *output = NULL;
    for (unsigned i = 0; i < signature->count; i++) {
        arguments[i] = LLVMGetParam(function, i);
        if (signature->parameters[i].is_pointer) {
            arguments[i] = LLVMBuildPointerCast(unit->builder, arguments[i], LLVMTypeOf(LLVMGetParam(element, i)), "");
            output = &signature->parameters[i];
        }
    }
    LLVMTypeRef wanted = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (wanted == LLVMGetReturnType(LLVMGlobalGetValueType(element)))
        return scl_emit_call(unit, element, arguments);
    if (output)
        return apply_with_output(unit, element, arguments, output);
    unsigned width = scl_elements_count(wanted);
    return scl_elements_spread(unit, apply(unit, element, arguments, width), width);
}
