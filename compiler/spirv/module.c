/* Walks a module: checks what it asks of the device, and hands each instruction to its rule. */
#include "compiler/spirv/spirv.h"

#include "abi/limits.h"
#include "compiler/spirv/reader.h"

#include <llvm-c/Analysis.h>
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

bool scl_spirv_is_offered(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *declaration)
{
    if (declaration->opcode == SpvOpCapability)
        return offers(reader, SCL_TAG_IL_CAPABILITY, declaration->operands, sizeof(uint32_t));
    const char *name = (const char *)declaration->operands;
    /* Such a set can be ignored by its definition, so none is listed. */
    return (declaration->opcode == SpvOpExtInstImport && strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0) ||
           offers(reader, SCL_TAG_IL_EXTENSION, name, strlen(name));
}

/* Producers declare more than they use, and less. So by default only the instructions themselves count. */
static LLVMValueRef check_offered(struct scl_spirv_reader *reader)
{
    if (scl_unit_grants(reader->unit, SCL_LIBERTY_LOOSE_SPIRV) || scl_spirv_is_offered(reader, reader->at))
        return NULL;
    if (reader->at->opcode == SpvOpCapability)
        scl_spirv_lack(reader, "the device lacks a capability that the module needs");
    scl_spirv_lack(reader, "the device does not support %s", (const char *)reader->at->operands);
}

static LLVMValueRef check_models(struct scl_spirv_reader *reader)
{
    if (scl_spirv_literal(reader, 0) != SpvAddressingModelPhysical64 ||
        scl_spirv_literal(reader, 1) != SpvMemoryModelOpenCL)
        scl_spirv_refuse(reader, "the device needs the addressing model Physical64 and the memory model OpenCL");
    return NULL;
}

static const struct scl_spirv_rule preamble_rules[] = {
    {SpvOpCapability, .translate = check_offered},
    {SpvOpExtension, .translate = check_offered},
    {SpvOpExtInstImport, .translate = check_offered},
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
    SpvOpAliasDomainDeclINTEL,
    SpvOpAliasScopeDeclINTEL,
    SpvOpAliasScopeListDeclINTEL,
    SpvOpLoopControlINTEL,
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

const struct scl_spirv_rule *scl_spirv_rule_for(const struct scl_spirv_reader *reader, SpvOp opcode)
{
    return (unsigned)opcode < OPCODE_LIMIT ? reader->rules[opcode] : NULL;
}

void scl_spirv_translate(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction)
{
    reader->at = instruction;
    reader->rule = scl_spirv_rule_for(reader, instruction->opcode);
    if (!reader->rule)
        scl_spirv_lack(reader, "the device does not support this instruction");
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
        if ((at->opcode == SpvOpExecutionMode || at->opcode == SpvOpExecutionModeId) &&
            (at->operands[1] == SpvExecutionModeContractionOff || at->operands[1] == SCL_SPIRV_FP_FAST_MATH_DEFAULT))
            return false;
        has_kernel |= at->opcode == SpvOpEntryPoint;
    }
    return has_kernel;
}

static bool is_listed(const struct scl_spirv_rule *list, SpvOp opcode)
{
    while (list->opcode && list->opcode != opcode)
        list++;
    return list->opcode;
}

/* Whether it makes a type or a value for the whole module, wherever it stands. */
static bool is_declaration(const struct scl_spirv_instruction *instruction)
{
    SpvOp opcode = instruction->opcode;
    if (opcode == SpvOpVariable)
        return !instruction->owner || instruction->operands[0] != SpvStorageClassFunction;
    return opcode == SpvOpConstantSampler || is_listed(scl_spirv_type_rules, opcode) ||
           is_listed(scl_spirv_constant_rules, opcode);
}

static bool needs_block(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction)
{
    SpvOp opcode = instruction->opcode;
    const struct scl_spirv_rule *rule = scl_spirv_rule_for(reader, opcode);
    if (opcode == SpvOpExtInst)
        return !scl_spirv_is_commentary(reader, instruction);
    return rule && rule->translate && opcode != SpvOpFunction && opcode != SpvOpFunctionEnd && opcode != SpvOpLabel &&
           !is_listed(scl_spirv_line_rules, opcode) && !is_listed(preamble_rules, opcode);
}

/* An instruction of SPV_INTEL_long_composites goes on with the one before it, which is not complete alone. */
static void declare(struct scl_spirv_reader *reader, struct scl_spirv_instruction *instruction)
{
    SpvOp next = instruction + 1 < reader->end ? instruction[1].opcode : SpvOpNop;
    bool goes_on = next >= SpvOpTypeStructContinuedINTEL && next <= SpvOpSpecConstantCompositeContinuedINTEL;
    scl_spirv_translate(reader, instruction + goes_on);
}

static void translate_declarations(struct scl_spirv_reader *reader)
{
    bool has_models = false;
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++) {
        reader->at = at;
        has_models |= at->opcode == SpvOpMemoryModel;
        if (is_listed(preamble_rules, at->opcode)) {
            scl_spirv_translate(reader, at);
        } else if (is_declaration(at) || (!at->owner && !scl_spirv_rule_for(reader, at->opcode))) {
            at->owner = NULL;
            at->lack = scl_spirv_attempt(reader, declare, at);
        } else if (!at->owner && at->opcode == SpvOpExtInst && needs_block(reader, at)) {
            at->lack = "the device does not support extended instructions outside functions";
        } else if (!at->owner && (needs_block(reader, at) || at->opcode == SpvOpLabel)) {
            scl_spirv_refuse(reader, "this instruction must be in a function");
        }
    }
    reader->at = NULL;
    if (!has_models)
        scl_spirv_refuse(reader, "the module has no OpMemoryModel");
    if (reader->scratch)
        LLVMDeleteFunction(reader->scratch);
}

static void translate_function(struct scl_spirv_reader *reader, struct scl_spirv_instruction *function)
{
    for (struct scl_spirv_instruction *at = function; at == function || reader->function; at++) {
        reader->at = at;
        LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
        if (!at->owner)
            continue;
        if ((!block || LLVMGetBasicBlockTerminator(block)) && needs_block(reader, at))
            scl_spirv_refuse(reader, "this instruction must be in a block");
        scl_spirv_translate(reader, at);
    }
}

static void translate_module(struct scl_spirv_reader *reader)
{
    gather_rules(reader);
    scl_spirv_index(reader);
    reader->contracts = may_contract(reader);
    scl_spirv_debug_begin(reader);
    translate_declarations(reader);
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++)
        if (at->opcode == SpvOpFunction)
            at->lack = scl_spirv_attempt(reader, scl_spirv_declare_function, at);
    for (struct scl_spirv_instruction *at = reader->instructions; at < reader->end; at++) {
        if (at->opcode != SpvOpFunction || !at->value)
            continue;
        const char *lack = scl_spirv_attempt(
            reader, scl_spirv_is_assertion(reader, at) ? scl_spirv_define_assertion : translate_function, at);
        if (lack)
            scl_spirv_disable(reader, at->value, lack);
    }
    scl_spirv_make_kernels(reader);
    scl_spirv_name_internal_symbols(reader);
}

static bool try_to_translate(struct scl_spirv_reader *reader)
{
    if (setjmp(reader->refused))
        return false;
    translate_module(reader);
    return scl_spirv_report_lacks(reader);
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
    if (!scl_unit_grants(unit, SCL_LIBERTY_LOOSE_SPIRV) && !scl_spirv_validate(&reader))
        return false;
    unit->module = LLVMModuleCreateWithNameInContext("program.spv", unit->context);
    LLVMSetTarget(unit->module, "spir64-unknown-unknown");
    LLVMSetDataLayout(unit->module, SPIR64_LAYOUT);

    bool translated = try_to_translate(&reader);
    scl_spirv_debug_end(&reader);
    if (!translated || !LLVMVerifyModule(unit->module, LLVMReturnStatusAction, NULL))
        return translated;
    /* If the fault is in the debug information, the module runs without it. */
    LLVMStripModuleDebugInfo(unit->module);
    if (!scl_unit_verify(unit, unit->module, "invalid SPIR-V"))
        return false;
    fputs("warning: the module's debug information makes no sense, and is left out\n", unit->log);
    return true;
}
