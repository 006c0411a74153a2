/* Gives a rule the operands of its instruction. */
#include "compiler/spirv/reader.h"

void scl_spirv_expect_operands(struct scl_spirv_reader *reader, unsigned least, unsigned most)
{
    if (reader->at->count < least || reader->at->count > most)
        scl_spirv_refuse(reader, "there are too %s operands", reader->at->count < least ? "few" : "many");
}

struct scl_spirv_instruction *scl_spirv_find(struct scl_spirv_reader *reader, uint32_t id)
{
    if (id >= reader->id_bound || !reader->by_id[id])
        scl_spirv_refuse(reader, "%%%u is not defined", id);
    if (reader->by_id[id]->lack)
        scl_spirv_share_lack(reader, reader->by_id[id]->lack);
    return reader->by_id[id];
}

uint32_t scl_spirv_literal(struct scl_spirv_reader *reader, unsigned index)
{
    if (index >= reader->at->count)
        scl_spirv_refuse(reader, "operand %u is missing", index + 1);
    return reader->at->operands[index];
}

struct scl_spirv_instruction *scl_spirv_operand(struct scl_spirv_reader *reader, unsigned index)
{
    return scl_spirv_find(reader, scl_spirv_literal(reader, index));
}

LLVMValueRef scl_spirv_value(struct scl_spirv_reader *reader, unsigned index)
{
    struct scl_spirv_instruction *operand = scl_spirv_operand(reader, index);
    if (operand->owner && operand->owner != reader->function)
        scl_spirv_refuse(reader, "operand %u belongs to another function", index + 1);
    scl_spirv_make_for_function(reader, operand);
    if (!operand->value || !operand->type || operand->opcode == SpvOpFunction ||
        scl_inspect_is(operand->value, LLVMVoidTypeKind))
        scl_spirv_refuse(reader, "operand %u is not a value", index + 1);
    return operand->value;
}

LLVMValueRef scl_spirv_value_of_kind(struct scl_spirv_reader *reader, unsigned index, LLVMTypeKind kind)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    if (scl_spirv_kind(LLVMTypeOf(value)) != kind)
        scl_spirv_refuse(reader, "operand %u has the wrong type", index + 1);
    return value;
}

LLVMValueRef scl_spirv_value_of_type(struct scl_spirv_reader *reader, unsigned index, LLVMTypeRef type)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    if (LLVMTypeOf(value) != type)
        scl_spirv_refuse(reader, "operand %u has the wrong type", index + 1);
    return value;
}

LLVMValueRef scl_spirv_integer(struct scl_spirv_reader *reader, unsigned index, unsigned bits)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    if (!scl_inspect_is(value, LLVMIntegerTypeKind))
        scl_spirv_refuse(reader, "operand %u must be a scalar integer", index + 1);
    return LLVMBuildIntCast2(reader->builder, value, scl_emit_int_type(reader->unit, bits), false, "");
}

LLVMValueRef scl_spirv_pointer(struct scl_spirv_reader *reader, unsigned index, enum scl_space space)
{
    return LLVMBuildPointerCast(reader->builder, scl_spirv_value_of_kind(reader, index, LLVMPointerTypeKind),
                                scl_emit_pointer_type(reader->unit, space), "");
}

uint64_t scl_spirv_constant(struct scl_spirv_reader *reader, uint32_t id)
{
    const struct scl_spirv_instruction *constant = scl_spirv_find(reader, id);
    bool is_in_reach = !constant->made_for && (!constant->owner || constant->owner == reader->function);
    LLVMValueRef value = is_in_reach ? constant->value : NULL;
    if (!value || !LLVMIsAConstantInt(value) || !scl_inspect_is(value, LLVMIntegerTypeKind))
        scl_spirv_refuse(reader, "%%%u must be an integer constant", id);
    return LLVMConstIntGetZExtValue(value);
}

const uint32_t *scl_spirv_decoration(const struct scl_spirv_instruction *target, SpvDecoration decoration)
{
    for (const struct scl_spirv_decoration *at = target->decorations; at; at = at->next)
        if (at->words[0] == decoration)
            return at->words + 1;
    return NULL;
}

bool scl_spirv_has_attribute(const struct scl_spirv_instruction *parameter, SpvFunctionParameterAttribute attribute)
{
    for (const struct scl_spirv_decoration *at = parameter->decorations; at; at = at->next)
        if (at->words[0] == SpvDecorationFuncParamAttr && at->words[1] == attribute)
            return true;
    return false;
}

const uint32_t *scl_spirv_after_string(const uint32_t *string)
{
    return string + strlen((const char *)string) / sizeof(uint32_t) + 1;
}
