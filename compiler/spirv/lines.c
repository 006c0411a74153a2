/* Turns OpLine, and the DebugLine of NonSemantic.Shader.DebugInfo, into debug locations.
 *
 * Debug information has no effect on results, so an instruction of that set that makes no sense is passed over.
 */
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#define DEBUG_SET "NonSemantic.Shader.DebugInfo."

/* The operands of an OpExtInst. */
enum { SET, NUMBER, FIRST };

struct position {
    const char *file; /* NULL if there is no position. */
    unsigned line, column;
};

/* NULL if the instruction has no such operand, or nothing defines it. */
static const struct scl_spirv_instruction *peek(const struct scl_spirv_reader *reader,
                                                const struct scl_spirv_instruction *instruction, unsigned index)
{
    bool is_there = index < instruction->count && instruction->operands[index] < reader->id_bound;
    return is_there ? reader->by_id[instruction->operands[index]] : NULL;
}

static bool is_debug(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *instruction,
                     uint32_t number)
{
    if (!instruction || instruction->opcode != SpvOpExtInst || instruction->operands[NUMBER] != number)
        return false;
    const struct scl_spirv_instruction *set = peek(reader, instruction, SET);
    return set && set->opcode == SpvOpExtInstImport &&
           strncmp((const char *)set->operands, DEBUG_SET, strlen(DEBUG_SET)) == 0;
}

static const char *text_of(const struct scl_spirv_instruction *string)
{
    return string && string->opcode == SpvOpString ? (const char *)string->operands : NULL;
}

static unsigned number_of(const struct scl_spirv_instruction *constant)
{
    return constant && constant->opcode == SpvOpConstant && constant->count ? constant->operands[0] : 0;
}

static struct position position_of(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *at)
{
    enum { SOURCE = FIRST, FIRST_LINE, LAST_LINE, FIRST_COLUMN };
    if (at->opcode == SpvOpLine)
        return (struct position){text_of(peek(reader, at, 0)), at->operands[1], at->operands[2]};
    if (!is_debug(reader, at, NonSemanticShaderDebugInfo100DebugLine))
        return (struct position){0};
    /* DPC++ names the file's string, where the specification has a DebugSource. */
    const struct scl_spirv_instruction *source = peek(reader, at, SOURCE);
    if (is_debug(reader, source, NonSemanticShaderDebugInfo100DebugSource))
        source = peek(reader, source, FIRST);
    return (struct position){text_of(source), number_of(peek(reader, at, FIRST_LINE)),
                             number_of(peek(reader, at, FIRST_COLUMN))};
}

static LLVMMetadataRef file_of(struct scl_spirv_reader *reader, struct position position)
{
    return LLVMDIBuilderCreateFile(reader->lines, position.file, strlen(position.file), "", 0);
}

void scl_spirv_lines_begin(struct scl_spirv_reader *reader)
{
    struct position first = {0};
    for (const struct scl_spirv_instruction *at = reader->instructions; at < reader->end && !first.file; at++)
        first = position_of(reader, at);
    if (!first.file)
        return;
    LLVMModuleRef module = reader->unit->module;
    reader->lines = LLVMCreateDIBuilder(module);
    LLVMDIBuilderCreateCompileUnit(reader->lines, LLVMDWARFSourceLanguageC99, file_of(reader, first), "", 0, false, "",
                                   0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, "Debug Info Version", strlen("Debug Info Version"),
                      LLVMValueAsMetadata(scl_emit_i32(reader->unit, LLVMDebugMetadataVersion())));
}

static void move_to(struct scl_spirv_reader *reader, LLVMMetadataRef scope, unsigned line, unsigned column)
{
    LLVMSetCurrentDebugLocation2(reader->builder,
                                 LLVMDIBuilderCreateDebugLocation(reader->unit->context, line, column, scope, NULL));
}

/* That of the OpLine that stands just before a function, or else the first line inside it. */
static struct position first_position(const struct scl_spirv_reader *reader,
                                      const struct scl_spirv_instruction *function)
{
    if (function > reader->instructions && function[-1].opcode == SpvOpLine)
        return position_of(reader, function - 1);
    struct position found = {0};
    for (const struct scl_spirv_instruction *at = function; !found.line && at->opcode != SpvOpFunctionEnd; at++)
        if (position_of(reader, at).file)
            found = position_of(reader, at);
    return found;
}

/* What the source calls the function, or NULL. */
static const char *source_name_of(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *function)
{
    for (const struct scl_spirv_instruction *at = function; at->opcode != SpvOpFunctionEnd; at++)
        if (is_debug(reader, at, NonSemanticShaderDebugInfo100DebugFunctionDefinition) &&
            is_debug(reader, peek(reader, at, FIRST), NonSemanticShaderDebugInfo100DebugFunction))
            return text_of(peek(reader, peek(reader, at, FIRST), FIRST));
    return NULL;
}

static const char *name_of(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *function)
{
    const char *name = source_name_of(reader, function);
    if (name && name[0])
        return name;
    for (const struct scl_spirv_instruction *at = reader->instructions; !function->name && at < reader->entries_end;
         at++)
        if (at->opcode == SpvOpEntryPoint && at->operands[1] == function->operands[-1])
            return (const char *)(at->operands + 2);
    return function->name ? function->name : "unnamed";
}

void scl_spirv_lines_enter(struct scl_spirv_reader *reader, LLVMValueRef function,
                           const struct scl_spirv_instruction *body)
{
    struct position position = first_position(reader, body);
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
    if (!position.file)
        return;
    LLVMMetadataRef file = file_of(reader, position);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(reader->lines, file, NULL, 0, LLVMDIFlagZero);
    const char *name = name_of(reader, body);
    unsigned number = position.line;
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(reader->lines, file, name, strlen(name), "", 0, file, number,
                                                        type, false, true, number, LLVMDIFlagZero, false);
    LLVMSetSubprogram(function, scope);
    move_to(reader, scope, number, 0);
}

void scl_spirv_lines_end(struct scl_spirv_reader *reader)
{
    if (!reader->lines)
        return;
    LLVMDIBuilderFinalize(reader->lines);
    LLVMDisposeDIBuilder(reader->lines);
}

LLVMValueRef scl_spirv_lines_follow(struct scl_spirv_reader *reader)
{
    LLVMMetadataRef scope = reader->function ? LLVMGetSubprogram(reader->function->value) : NULL;
    if (!scope)
        return NULL;
    struct position position = position_of(reader, reader->at);
    if (reader->at->opcode == SpvOpNoLine || is_debug(reader, reader->at, NonSemanticShaderDebugInfo100DebugNoLine))
        move_to(reader, scope, 0, 0);
    if (!position.file)
        return NULL;
    LLVMMetadataRef file = file_of(reader, position);
    if (file != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(reader->lines, scope, file, 0);
    move_to(reader, scope, position.line, position.column);
    return NULL;
}

const struct scl_spirv_rule scl_spirv_line_rules[] = {
    {SpvOpLine, .translate = scl_spirv_lines_follow},
    {SpvOpNoLine, .translate = scl_spirv_lines_follow},
    {0},
};
