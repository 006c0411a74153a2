/* Reports what is wrong with a module, and confines what the device lacks to the kernels that reach it. */
#include "compiler/spirv/reader.h"

#include "compiler/ir/attribute.h"

#include <llvm-c/DebugInfo.h>
#include <stdarg.h>

/* Each quote takes a search through the module's text. */
enum { MOST_QUOTES = 20 };

static const char *describe(struct scl_spirv_reader *reader, const char *prefix, const char *format, va_list arguments)
{
    char reason[512];
    vsnprintf(reason, sizeof reason, format, arguments);
    if (!reader->at)
        return scl_unit_format(reader->unit, "%s%s", prefix, reason);
    return scl_unit_format(reader->unit, "%s%s\n  %s, at byte %zu", prefix, reason,
                           scl_spirv_spell(reader, reader->quote_count++ < MOST_QUOTES),
                           reader->at->offset_words * sizeof(uint32_t));
}

void scl_spirv_refuse(struct scl_spirv_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reader->quote_count = 0;
    scl_unit_error(reader->unit, "%s", describe(reader, "invalid SPIR-V: ", format, arguments));
    va_end(arguments);
    longjmp(reader->refused, 1);
}

void scl_spirv_share_lack(struct scl_spirv_reader *reader, const char *lack)
{
    if (reader->attempt && scl_unit_grants(reader->unit, SCL_LIBERTY_LOOSE_SPIRV)) {
        reader->lack = lack;
        longjmp(*reader->attempt, 1);
    }
    scl_unit_error(reader->unit, "%s", lack);
    longjmp(reader->refused, 1);
}

void scl_spirv_lack(struct scl_spirv_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *lack = describe(reader, "", format, arguments);
    va_end(arguments);
    scl_spirv_share_lack(reader, lack);
}

const char *scl_spirv_attempt(struct scl_spirv_reader *reader, scl_spirv_task *task,
                              struct scl_spirv_instruction *instruction)
{
    jmp_buf here;
    reader->attempt = &here;
    reader->lack = NULL;
    reader->at = instruction;
    if (!setjmp(here))
        task(reader, instruction);
    reader->attempt = NULL;
    reader->function = NULL;
    LLVMClearInsertionPosition(reader->builder);
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
    return reader->lack;
}

void scl_spirv_disable(struct scl_spirv_reader *reader, LLVMValueRef function, const char *lack)
{
    struct scl_unit *unit = reader->unit;
    SCL_EACH_INSTRUCTION (instruction, function) {
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
    SCL_EACH_BLOCK (block, function)
        LLVMDeleteBasicBlock(block);
    LLVMPositionBuilderAtEnd(reader->builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    scl_emit_named(unit, "llvm.trap", NULL, NULL, 0);
    LLVMBuildUnreachable(reader->builder);
    LLVMClearInsertionPosition(reader->builder);
    LLVMAddTargetDependentFunctionAttr(function, SCL_LACK_ATTRIBUTE, lack);
    scl_attribute_add(unit, function, SCL_ON_FUNCTION, "noinline", 0);
    scl_values_add(unit, &reader->disabled, function);
    scl_map_set(unit, &reader->lacks, function, (void *)lack);
}

static void spread_to_callers(struct scl_spirv_reader *reader)
{
    for (unsigned i = 0; i < reader->disabled.count; i++) {
        LLVMValueRef callee = reader->disabled.items[i];
        SCL_EACH_USE (use, callee) {
            LLVMValueRef call = LLVMIsAInstruction(LLVMGetUser(use));
            if (!call || scl_map_get(&reader->lacks, scl_inspect_function(call)))
                continue;
            scl_map_set(reader->unit, &reader->lacks, scl_inspect_function(call), scl_map_get(&reader->lacks, callee));
            scl_values_add(reader->unit, &reader->disabled, scl_inspect_function(call));
        }
    }
}

static const char *lack_of(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *entry)
{
    return entry->value ? scl_map_get(&reader->lacks, entry->value) : entry->lack;
}

bool scl_spirv_report_lacks(struct scl_spirv_reader *reader)
{
    spread_to_callers(reader);
    unsigned working = 0, failing = 0;
    for (const struct scl_spirv_instruction *at = reader->instructions; at < reader->entries_end; at++)
        if (at->opcode == SpvOpEntryPoint) {
            failing += lack_of(reader, at) != NULL;
            working += at->value && !lack_of(reader, at);
        }
    /* Applications show the log only after a build that has failed. */
    bool is_of_use = working || !failing || !scl_record_number(reader->job, SCL_TAG_EXECUTABLE);
    for (const struct scl_spirv_instruction *at = reader->instructions; at < reader->entries_end; at++)
        if (at->opcode == SpvOpEntryPoint && lack_of(reader, at))
            fprintf(reader->unit->log, "%s: kernel '%s' cannot run: %s\n", is_of_use ? "warning" : "error",
                    (const char *)(at->operands + 2), lack_of(reader, at));
    for (const struct scl_spirv_instruction *at = reader->instructions; failing && at < reader->entries_end; at++)
        if (at->opcode == SpvOpExtension && !scl_spirv_is_offered(reader, at))
            fprintf(reader->unit->log, "note: the module declares %s, which the device does not list\n",
                    (const char *)at->operands);
    return is_of_use;
}
