/* Splits a module into instructions, and checks the operands that are read without asking whether they are there. */
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/reader.h"

/* The header defines it inline, and leaves the one external definition to its user. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

enum { BOUND_WORD = 3, HEADER_WORDS = 5, PORTABLE_ID_BOUND = 0x3fffff };

/* The first operands, with 'w' for a word and 's' for a string. */
static const char *form_of(SpvOp opcode)
{
    switch (opcode) {
    case SpvOpExtension:
    case SpvOpExtInstImport:
    case SpvOpString:
    case SpvOpTypeOpaque:
        return "s";
    case SpvOpName:
        return "ws";
    case SpvOpEntryPoint:
        return "wws";
    case SpvOpCapability:
    case SpvOpGroupDecorate:
    case SpvOpTypeFloat:
    case SpvOpTypeFunction:
    case SpvOpTypeInt:
    case SpvOpTypePipe:
    case SpvOpTypeSampledImage:
    case SpvOpVariable:
        return "w";
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpExtInst:
    case SpvOpTypeArray:
    case SpvOpTypePointer:
    case SpvOpTypeVector:
        return "ww";
    case SpvOpConstantSampler:
    case SpvOpLine:
        return "www";
    default:
        return "";
    }
}

static const char *form_of_decoration(SpvDecoration decoration)
{
    if (decoration == SCL_SPIRV_HOST_ACCESS || decoration == SCL_SPIRV_EARLY_HOST_ACCESS)
        return "wwws";
    switch (decoration) {
    case SpvDecorationLinkageAttributes:
        return "wwsw";
    case SpvDecorationAlignment:
    case SpvDecorationAlignmentId:
    case SpvDecorationBuiltIn:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationFuncParamAttr:
    case SpvDecorationSpecId:
        return "www";
    default:
        return "";
    }
}

static void check_form(struct scl_spirv_reader *reader, const char *form)
{
    const uint32_t *at = reader->at->operands, *end = at + reader->at->count;
    for (; *form; form++) {
        if (at == end)
            scl_spirv_refuse(reader, "an operand is missing");
        if (*form == 's' && !memchr(at, 0, (size_t)(end - at) * sizeof *at))
            scl_spirv_refuse(reader, "a string has no end");
        at = *form == 's' ? scl_spirv_after_string(at) : at + 1;
    }
}

/* A decoration of something that the module has dropped says nothing. */
static struct scl_spirv_instruction *target_of(const struct scl_spirv_reader *reader, uint32_t id)
{
    return id < reader->id_bound ? reader->by_id[id] : NULL;
}

static void decorate(struct scl_spirv_reader *reader, struct scl_spirv_instruction *target, const uint32_t *words)
{
    struct scl_spirv_decoration *decoration = SCL_NEW(reader->unit, struct scl_spirv_decoration, 1);
    *decoration = (struct scl_spirv_decoration){words, target->decorations};
    target->decorations = decoration;
}

static void share_decorations(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *group)
{
    for (unsigned i = 1; i < reader->at->count; i++) {
        struct scl_spirv_instruction *target = target_of(reader, reader->at->operands[i]);
        if (group->opcode != SpvOpDecorationGroup || (target && target->opcode == SpvOpDecorationGroup))
            scl_spirv_refuse(reader, "a group of decorations must be the first operand, and only that");
        for (const struct scl_spirv_decoration *at = group->decorations; target && at; at = at->next)
            decorate(reader, target, at->words);
    }
}

static void attach_annotation(struct scl_spirv_reader *reader)
{
    const uint32_t *operands = reader->at->operands;
    struct scl_spirv_instruction *target = reader->at->count ? target_of(reader, operands[0]) : NULL;
    switch (target ? reader->at->opcode : SpvOpNop) {
    case SpvOpName:
        target->name = (const char *)(operands + 1);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        check_form(reader, form_of_decoration(operands[1]));
        decorate(reader, target, operands + 1);
        break;
    case SpvOpGroupDecorate:
        share_decorations(reader, target);
        break;
    default:
        break;
    }
}

/* The header's function knows only the instructions that are older than itself. */
static void find_result(SpvOp opcode, bool *has_result, bool *has_type)
{
    SpvHasResultAndType(opcode, has_result, has_type);
    if (opcode == SCL_SPIRV_EXT_INST_WITH_FORWARD_REFS || opcode == SCL_SPIRV_CONVERT_F_TO_BF16 ||
        opcode == SCL_SPIRV_CONVERT_BF16_TO_F || opcode == SCL_SPIRV_ARITHMETIC_FENCE)
        *has_result = *has_type = true;
}

static void decode(struct scl_spirv_reader *reader, size_t offset_words)
{
    const uint32_t *words = reader->words + offset_words, *end = words + (words[0] >> SpvWordCountShift);
    struct scl_spirv_instruction *instruction = reader->at = reader->end++;
    *instruction = (struct scl_spirv_instruction){.opcode = *words++ & SpvOpCodeMask, .offset_words = offset_words};
    bool has_result, has_type;
    find_result(instruction->opcode, &has_result, &has_type);
    if (end - words < has_result + has_type)
        scl_spirv_refuse(reader, "the result is missing");
    words += has_type;
    if (has_result && (*words >= reader->id_bound || reader->by_id[*words]))
        scl_spirv_refuse(reader, "%%%u is out of range, or is defined twice", *words);
    if (has_result)
        reader->by_id[*words++] = instruction;
    instruction->operands = words;
    instruction->count = (unsigned)(end - words);
    if (instruction->opcode == SCL_SPIRV_EXT_INST_WITH_FORWARD_REFS)
        instruction->opcode = SpvOpExtInst;
    check_form(reader, form_of(instruction->opcode));
}

/* If an unknown instruction has a result, that is its first word or its second, and nothing else defines it. */
static void guess_result(struct scl_spirv_reader *reader, struct scl_spirv_instruction *unknown)
{
    for (unsigned i = 0; i < 2 && i < unknown->count; i++)
        if (unknown->operands[i] < reader->id_bound && !reader->by_id[unknown->operands[i]])
            reader->by_id[unknown->operands[i]] = unknown;
}

static void find_type(struct scl_spirv_reader *reader)
{
    const uint32_t *first = reader->words + reader->at->offset_words + 1;
    if (reader->at->operands - first == 2)
        reader->at->type = scl_spirv_find(reader, *first);
}

static void find_functions(struct scl_spirv_reader *reader)
{
    struct scl_spirv_instruction *function = NULL;
    for (reader->at = reader->instructions; reader->at < reader->end; reader->at++) {
        SpvOp opcode = reader->at->opcode;
        if (function ? opcode == SpvOpFunction : opcode == SpvOpFunctionEnd)
            scl_spirv_refuse(reader, "OpFunction and OpFunctionEnd must come in turn");
        if (opcode == SpvOpFunction)
            function = reader->at;
        reader->at->owner = function;
        if (opcode == SpvOpFunctionEnd)
            function = NULL;
        if (opcode == SpvOpEntryPoint || opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId)
            reader->entries_end = reader->at + 1;
    }
    reader->at = function;
    if (function)
        scl_spirv_refuse(reader, "a function has no end");
}

static size_t count_instructions(struct scl_spirv_reader *reader)
{
    if (reader->word_count < HEADER_WORDS || reader->words[0] != SpvMagicNumber)
        scl_spirv_refuse(reader, "the module has no header");
    size_t count = 0;
    for (size_t at = HEADER_WORDS, words; at < reader->word_count; at += words, count++) {
        words = reader->words[at] >> SpvWordCountShift;
        if (words == 0 || words > reader->word_count - at)
            scl_spirv_refuse(reader, "the instruction at byte %zu is cut short", at * sizeof *reader->words);
    }
    return count;
}

void scl_spirv_index(struct scl_spirv_reader *reader)
{
    size_t count = count_instructions(reader);
    reader->instructions = SCL_NEW(reader->unit, struct scl_spirv_instruction, count);
    reader->end = reader->entries_end = reader->instructions;
    reader->id_bound = reader->words[BOUND_WORD];
    if (reader->id_bound > PORTABLE_ID_BOUND && reader->id_bound > reader->word_count)
        scl_spirv_refuse(reader, "the bound on ids (%u) exceeds %d", reader->id_bound, PORTABLE_ID_BOUND);
    reader->by_id = SCL_NEW(reader->unit, struct scl_spirv_instruction *, reader->id_bound);

    for (size_t at = HEADER_WORDS; at < reader->word_count; at += reader->words[at] >> SpvWordCountShift)
        decode(reader, at);
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++)
        if (!scl_spirv_rule_for(reader, at->opcode))
            guess_result(reader, at);
    for (reader->at = reader->instructions; reader->at < reader->end; reader->at++) {
        find_type(reader);
        attach_annotation(reader);
    }
    find_functions(reader);
}
