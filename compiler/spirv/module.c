/* Walks a module: checks what it asks of the device, and hands each instruction to its rule. */
#include "compiler/spirv/spirv.h"

#include "abi/limits.h"
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

#define SPIR64_LAYOUT "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"

/* Above every opcode that has a rule. */
enum { OPCODE_LIMIT = 8192 };

static bool offers(const struct scl_spirv_reader *reader, enum scl_tag tag, const void *data, size_t size)
{
    struct scl_bytes rest = reader->job;
    for (struct scl_bytes offer; (offer = scl_record_take(&rest, tag)).data;)
        if (offer.size == size && memcmp(offer.data, data, size) == 0)
            return true;
    return false;
}

static LLVMValueRef check_capability(struct scl_spirv_reader *reader)
{
    if (!offers(reader, SCL_TAG_IL_CAPABILITY, reader->at->operands, sizeof(uint32_t)))
        scl_spirv_refuse(reader, "the device lacks a capability that the module needs");
    return NULL;
}

static LLVMValueRef check_import(struct scl_spirv_reader *reader)
{
    const char *name = (const char *)reader->at->operands;
    /* Such a set can be ignored by its definition, so none is listed. */
    if (reader->at->opcode == SpvOpExtInstImport && strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0)
        return NULL;
    if (!offers(reader, SCL_TAG_IL_EXTENSION, name, strlen(name)))
        scl_spirv_refuse(reader, "the device does not support %s", name);
    return NULL;
}

static LLVMValueRef check_models(struct scl_spirv_reader *reader)
{
    if (scl_spirv_literal(reader, 0) != SpvAddressingModelPhysical64 ||
        scl_spirv_literal(reader, 1) != SpvMemoryModelOpenCL)
        scl_spirv_refuse(reader, "the device needs the addressing model Physical64 and the memory model OpenCL");
    return NULL;
}

static const struct scl_spirv_rule preamble_rules[] = {
    {SpvOpCapability, .translate = check_capability},
    {SpvOpExtension, .translate = check_import},
    {SpvOpExtInstImport, .translate = check_import},
    {SpvOpMemoryModel, .translate = check_models},
    {0},
};

/* These say nothing that matters, or are read by whatever they describe. */
static const SpvOp inert_opcodes[] = {
    SpvOpNop,
    SpvOpSource,
    SpvOpSourceContinued,
    SpvOpSourceExtension,
    SpvOpString,
    SpvOpName,
    SpvOpMemberName,
    SpvOpModuleProcessed,
    SpvOpEntryPoint,
    SpvOpExecutionMode,
    SpvOpExecutionModeId,
    SpvOpDecorate,
    SpvOpDecorateId,
    SpvOpDecorateString,
    SpvOpMemberDecorate,
    SpvOpMemberDecorateString,
    SpvOpGroupDecorate,
    SpvOpDecorationGroup,
    SpvOpGroupMemberDecorate,
    SpvOpTypeForwardPointer,
    SpvOpLoopMerge,
    SpvOpSelectionMerge,
    SpvOpLifetimeStart,
    SpvOpLifetimeStop,
    SpvOpAssumeTrueKHR,
    SpvOpFunctionParameter,
};

static void gather_rules(struct scl_spirv_reader *reader)
{
    static const struct scl_spirv_rule inert,
        *const lists[] = {
            preamble_rules,           scl_spirv_arithmetic_rules, scl_spirv_atomic_rules,     scl_spirv_composite_rules,
            scl_spirv_constant_rules, scl_spirv_control_rules,    scl_spirv_conversion_rules, scl_spirv_enqueue_rules,
            scl_spirv_extended_rules, scl_spirv_group_rules,      scl_spirv_image_rules,      scl_spirv_line_rules,
            scl_spirv_memory_rules,   scl_spirv_pipe_rules,       scl_spirv_type_rules,       scl_spirv_variable_rules,
        };
    reader->rules = SCL_NEW(reader->unit, const struct scl_spirv_rule *, OPCODE_LIMIT);
    for (size_t i = 0; i < SCL_COUNT(lists); i++)
        for (const struct scl_spirv_rule *rule = lists[i]; rule->opcode; rule++)
            reader->rules[rule->opcode] = rule;
    for (size_t i = 0; i < SCL_COUNT(inert_opcodes); i++)
        reader->rules[inert_opcodes[i]] = &inert;
}

void scl_spirv_translate(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction)
{
    reader->at = instruction;
    reader->rule = (unsigned)instruction->opcode < OPCODE_LIMIT ? reader->rules[instruction->opcode] : NULL;
    if (!reader->rule)
        scl_spirv_refuse(reader, "the device does not support this instruction");
    LLVMValueRef result = reader->rule->translate ? reader->rule->translate(reader) : NULL;
    if (!result || !instruction->type)
        return;
    if (LLVMTypeOf(result) != scl_spirv_result_type(reader))
        scl_spirv_refuse(reader, "the result type does not fit the operands");
    instruction->value = result;
}

static bool may_contract(const struct scl_spirv_reader *reader)
{
    /* A library cannot know what the kernels that will call it allow. */
    bool has_kernel = false;
    for (const struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++) {
        if (at->opcode == SpvOpExecutionMode && at->operands[1] == SpvExecutionModeContractionOff)
            return false;
        has_kernel |= at->opcode == SpvOpEntryPoint;
    }
    return has_kernel;
}

static void translate_module(struct scl_spirv_reader *reader)
{
    gather_rules(reader);
    scl_spirv_index(reader);
    reader->contracts = may_contract(reader);
    scl_spirv_lines_begin(reader);

    struct scl_spirv_instruction *at = reader->instructions;
    for (; at < reader->end && at->opcode != SpvOpFunction; at++)
        scl_spirv_translate(reader, at);
    scl_spirv_declare_functions(reader);
    for (; at < reader->end; at++)
        scl_spirv_translate(reader, at);
    scl_spirv_make_kernels(reader);
    scl_spirv_name_internal_symbols(reader);
}

static bool try_to_translate(struct scl_spirv_reader *reader)
{
    if (setjmp(reader->refused))
        return false;
    translate_module(reader);
    return true;
}

bool scl_spirv_read(struct scl_unit *unit, struct scl_bytes job)
{
    struct scl_bytes il = scl_record_find(job, SCL_TAG_IL);
    struct scl_spirv_reader reader = {.unit = unit,
                                      .builder = unit->builder,
                                      .job = job,
                                      .words = (const void *)il.data,
                                      .word_count = il.size / sizeof(uint32_t)};
    if (il.size > (size_t)SCL_MOST_SOURCE_MIB << 20)
        return scl_unit_error(unit, "the SPIR-V module exceeds %d MiB", SCL_MOST_SOURCE_MIB);
    if (!scl_spirv_validate(&reader))
        return false;
    unit->module = LLVMModuleCreateWithNameInContext("program.spv", unit->context);
    LLVMSetTarget(unit->module, "spir64-unknown-unknown");
    LLVMSetDataLayout(unit->module, SPIR64_LAYOUT);

    bool translated = try_to_translate(&reader);
    scl_spirv_lines_end(&reader);
    return translated && scl_unit_verify(unit, unit->module, "invalid SPIR-V");
}
