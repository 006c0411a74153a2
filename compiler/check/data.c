/* Shows the host the bytes of a store before it is made, so that stores of any widths can be compared.
 *
 *     store <2 x i32> %x, ptr %p   =>   call @scl_host_check_write(..., i64 (bitcast %x))
 *     store <4 x i32> %x, ptr %p   =>   store <4 x i32> %x, ptr %variable
 *                                       call @scl_host_check_write(..., %variable)
 */
#include "compiler/check/instrumenter.h"

#include <llvm-c/Target.h>

static bool is_undefined(LLVMValueRef vector, unsigned index)
{
    if (!LLVMIsAShuffleVectorInst(vector)) {
        LLVMValueRef element = LLVMIsAConstant(vector) ? LLVMGetAggregateElement(vector, index) : NULL;
        return element && LLVMIsUndef(element);
    }
    int from = LLVMGetMaskValue(vector, index), width = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(vector, 0)));
    return from == LLVMGetUndefMaskElem() || (from >= width && LLVMIsUndef(LLVMGetOperand(vector, 1)));
}

/* What pads a vector of three becomes zero. */
static LLVMValueRef without_padding(struct scl_unit *unit, LLVMValueRef vector)
{
    LLVMValueRef zero = LLVMConstNull(LLVMGetElementType(LLVMTypeOf(vector))), result = vector;
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++)
        if (is_undefined(vector, i))
            result = LLVMBuildInsertElement(unit->builder, result, zero, scl_emit_i32(unit, i), "");
    return result;
}

static LLVMValueRef keep_in_variable(struct scl_instrumenter *checker, LLVMValueRef value)
{
    struct scl_unit *unit = checker->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t bytes = scl_inspect_bytes(unit, type);
    if (!scl_map_get(&checker->data_variables, type))
        scl_map_set(unit, &checker->data_variables, type, scl_emit_variable(unit, type));
    LLVMValueRef variable = scl_map_get(&checker->data_variables, type);
    if (scl_inspect_is(value, LLVMStructTypeKind) || scl_inspect_is(value, LLVMArrayTypeKind))
        LLVMBuildMemSet(unit->builder, variable, LLVMConstNull(scl_emit_int_type(unit, 8)),
                        scl_emit_i64(unit, (int64_t)bytes), 1);
    scl_emit_store(unit, value, variable, 1);
    return variable;
}

LLVMValueRef scl_check_data(struct scl_instrumenter *checker, LLVMValueRef value)
{
    struct scl_unit *unit = checker->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type);
    if (bits == 0 || bits / 8 > SCL_CHECK_SINK_BYTES)
        return NULL;
    bool is_vector = scl_inspect_is(value, LLVMVectorTypeKind);
    value = LLVMBuildFreeze(unit->builder, is_vector ? without_padding(unit, value) : value, "");
    if (bits > 64)
        return keep_in_variable(checker, value);
    if (scl_inspect_is(value, LLVMPointerTypeKind))
        return value;
    LLVMTypeRef integer = scl_emit_int_type(unit, (unsigned)bits),
                element = is_vector ? LLVMGetElementType(type) : type;
    return scl_inspect_is_scalar(element) && LLVMGetTypeKind(element) != LLVMPointerTypeKind
               ? LLVMBuildBitCast(unit->builder, value, integer, "")
               : scl_emit_load(unit, integer, keep_in_variable(checker, value), 1);
}
