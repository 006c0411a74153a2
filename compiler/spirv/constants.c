/* Constants, with the values that the application has given to specialisation constants. */
#include "compiler/spirv/reader.h"

static uint64_t specialise(const struct scl_spirv_reader *reader, uint64_t bits)
{
    const uint32_t *id = scl_spirv_decoration(reader->at, SpvDecorationSpecId);
    struct scl_bytes rest = reader->job;
    for (const struct scl_specialization *given;
         id && (given = (const void *)scl_record_take(&rest, SCL_TAG_SPECIALIZATION).data);)
        if (given->id == *id)
            bits = given->bits;
    return bits;
}

static LLVMValueRef truth(struct scl_spirv_reader *reader)
{
    return scl_emit_integer(scl_emit_int_type(reader->unit, 1), specialise(reader, (uint64_t)reader->rule->code) != 0);
}

static LLVMValueRef number(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    uint64_t bits = scl_spirv_literal(reader, 0);
    if (reader->at->count > 1)
        bits |= (uint64_t)scl_spirv_literal(reader, 1) << 32;
    if (reader->at->type->opcode != SpvOpTypeInt && reader->at->type->opcode != SpvOpTypeFloat)
        scl_spirv_refuse(reader, "the result must be a scalar number");
    LLVMTypeRef integer = scl_emit_int_type(reader->unit, reader->at->type->operands[0]);
    return LLVMConstBitCast(scl_emit_integer(integer, (int64_t)specialise(reader, bits)), type);
}

static LLVMValueRef composite(struct scl_spirv_reader *reader)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    unsigned count = reader->at->count;
    if (!LLVMTypeIsSized(type) || scl_inspect_is_scalar(type) || count != scl_inspect_member_count(type))
        scl_spirv_refuse(reader, "the number of constituents does not fit the result type");
    LLVMValueRef *members = SCL_NEW(reader->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = scl_spirv_value_of_type(reader, i, scl_inspect_member_type(type, i));
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return LLVMConstVector(members, count);
    case LLVMArrayTypeKind:
        return LLVMConstArray2(LLVMGetElementType(type), members, count);
    default:
        return LLVMConstNamedStruct(type, members, count);
    }
}

static LLVMValueRef null(struct scl_spirv_reader *reader)
{
    return LLVMConstNull(scl_spirv_sized_type(reader, reader->at->type));
}

static LLVMValueRef undefined(struct scl_spirv_reader *reader)
{
    return LLVMGetUndef(scl_spirv_sized_type(reader, reader->at->type));
}

static bool is_constant_operation(SpvOp opcode)
{
    return (opcode >= SpvOpAccessChain && opcode <= SpvOpInBoundsPtrAccessChain) ||
           (opcode >= SpvOpVectorShuffle && opcode <= SpvOpCompositeInsert) ||
           (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) || opcode == SpvOpPtrCastToCrossWorkgroupINTEL ||
           opcode == SpvOpCrossWorkgroupCastToPtrINTEL;
}

/* Applies the operation's usual rule, in a function that gains nothing if LLVM can fold it. */
static LLVMValueRef operation(struct scl_spirv_reader *reader)
{
    struct scl_spirv_instruction *outer = reader->at, inner = *outer;
    inner.opcode = scl_spirv_literal(reader, 0);
    if (!is_constant_operation(inner.opcode))
        scl_spirv_lack(reader, "a constant cannot be made by this operation");
    inner.operands++;
    inner.count--;
    LLVMTypeRef nothing = LLVMFunctionType(LLVMVoidTypeInContext(reader->unit->context), NULL, 0, false);
    if (!reader->scratch)
        reader->scratch = scl_emit_function(reader->unit, "", nothing);
    LLVMPositionBuilderAtEnd(reader->builder, LLVMGetEntryBasicBlock(reader->scratch));
    scl_spirv_translate(reader, &inner);
    reader->at = outer;
    if (!inner.value || !LLVMIsConstant(inner.value))
        scl_spirv_lack(reader, "this operation cannot be carried out before the program runs");
    return inner.value;
}

const struct scl_spirv_rule scl_spirv_constant_rules[] = {
    {SpvOpConstantTrue, truth, .code = true},
    {SpvOpConstantFalse, truth, .code = false},
    {SpvOpSpecConstantTrue, truth, .code = true},
    {SpvOpSpecConstantFalse, truth, .code = false},
    {SpvOpConstant, .translate = number},
    {SpvOpSpecConstant, .translate = number},
    {SpvOpConstantComposite, .translate = composite},
    {SpvOpSpecConstantComposite, .translate = composite},
    {SpvOpConstantNull, .translate = null},
    {SpvOpUndef, .translate = undefined},
    {SpvOpSpecConstantOp, .translate = operation},
    {0},
};
