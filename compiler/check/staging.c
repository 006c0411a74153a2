/* Shows the host the bytes of a store before it is made, so that stores of any widths can be compared.
 *
 *     store <2 x i32> %x, ptr %p   =>   store <2 x i32> (freeze %x), ptr scratch
 */
#include "compiler/check/checker.h"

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

uint64_t scl_check_stage(struct scl_checker *checker, LLVMValueRef value)
{
    struct scl_unit *unit = checker->unit;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    uint64_t bytes = scl_inspect_bytes(unit, LLVMTypeOf(value));
    if (bytes > SCL_CHECK_SCRATCH_BYTES)
        return 0;
    LLVMValueRef scratch =
        LLVMBuildIntToPtr(unit->builder, checker->scratch, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), "");
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        LLVMBuildMemSet(unit->builder, scratch, LLVMConstNull(scl_emit_int_type(unit, 8)),
                        scl_emit_i64(unit, (int64_t)bytes), 1);
    value = kind == LLVMVectorTypeKind ? without_padding(unit, value) : value;
    scl_emit_store(unit, LLVMBuildFreeze(unit->builder, value, ""), scratch, 1);
    return SCL_SITE_IS_STAGED;
}
