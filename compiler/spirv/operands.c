/* Indexes a module's instructions, and gives a rule the operands of its own. */
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/reader.h"

/* The header defines it inline, and leaves the one external definition to its user. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

enum { BOUND_WORD = 3, HEADER_WORDS = 5 };

static void decorate(struct scl_spirv_reader *reader, uint32_t id, const uint32_t *words)
{
    struct scl_spirv_instruction *target = scl_spirv_find(reader, id);
    struct scl_spirv_decoration *decoration = SCL_NEW(reader->unit, struct scl_spirv_decoration, 1);
    *decoration = (struct scl_spirv_decoration){words, target->decorations};
    target->decorations = decoration;
}

static void attach_annotation(struct scl_spirv_reader *reader)
{
    const uint32_t *operands = reader->at->operands;
    switch (reader->at->opcode) {
    case SpvOpName:
        scl_spirv_operand(reader, 0)->name = (const char *)(operands + 1);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        decorate(reader, operands[0], operands + 1);
        break;
    case SpvOpGroupDecorate:
        for (unsigned i = 1; i < reader->at->count; i++)
            for (struct scl_spirv_decoration *at = scl_spirv_operand(reader, 0)->decorations; at; at = at->next)
                decorate(reader, operands[i], at->words);
        break;
    default:
        break;
    }
}

static void decode(struct scl_spirv_reader *reader, size_t offset_words)
{
    const uint32_t *words = reader->words + offset_words, *end = words + (words[0] >> SpvWordCountShift);
    struct scl_spirv_instruction *instruction = reader->at = reader->end++;
    *instruction = (struct scl_spirv_instruction){.opcode = *words++ & SpvOpCodeMask, .offset_words = offset_words};
    bool has_result, has_type;
    SpvHasResultAndType(instruction->opcode, &has_result, &has_type);
    if (has_type)
        instruction->type = scl_spirv_find(reader, *words++);
    if (has_result && (*words >= reader->id_bound || reader->by_id[*words]))
        scl_spirv_refuse(reader, "%%%u is out of range, or is defined twice", *words);
    if (has_result)
        reader->by_id[*words++] = instruction;
    instruction->operands = words;
    instruction->count = (unsigned)(end - words);
}

void scl_spirv_index(struct scl_spirv_reader *reader)
{
    size_t count = 0;
    for (size_t at = HEADER_WORDS; at < reader->word_count; at += reader->words[at] >> SpvWordCountShift)
        count++;
    reader->instructions = reader->end = SCL_NEW(reader->unit, struct scl_spirv_instruction, count);
    reader->id_bound = reader->words[BOUND_WORD];
    reader->by_id = SCL_NEW(reader->unit, struct scl_spirv_instruction *, reader->id_bound);

    for (size_t at = HEADER_WORDS; at < reader->word_count; at += reader->words[at] >> SpvWordCountShift)
        decode(reader, at);
    for (reader->at = reader->instructions; reader->at < reader->end; reader->at++)
        attach_annotation(reader);
    reader->at = NULL;
}

struct scl_spirv_instruction *scl_spirv_find(struct scl_spirv_reader *reader, uint32_t id)
{
    if (id >= reader->id_bound || !reader->by_id[id])
        scl_spirv_refuse(reader, "%%%u is not defined", id);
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
    LLVMValueRef value = scl_spirv_find(reader, id)->value;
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
