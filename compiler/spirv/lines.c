/* Turns OpLine into debug locations. */
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

enum { FILE_OPERAND, LINE_OPERAND, COLUMN_OPERAND };

static LLVMMetadataRef file_of(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *line)
{
    const struct scl_spirv_instruction *string = scl_spirv_find(reader, line->operands[FILE_OPERAND]);
    if (string->opcode != SpvOpString)
        scl_spirv_refuse(reader, "the file of an OpLine must be an OpString");
    const char *name = (const char *)string->operands;
    return LLVMDIBuilderCreateFile(reader->lines, name, strlen(name), "", 0);
}

void scl_spirv_lines_begin(struct scl_spirv_reader *reader)
{
    const struct scl_spirv_instruction *first = reader->instructions;
    while (first < reader->end && first->opcode != SpvOpLine)
        first++;
    if (first == reader->end)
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

/* The OpLine that stands just before a function, or else the first inside it. May be NULL. */
static const struct scl_spirv_instruction *first_line(const struct scl_spirv_reader *reader,
                                                      const struct scl_spirv_instruction *function)
{
    if (function > reader->instructions && function[-1].opcode == SpvOpLine)
        return function - 1;
    for (const struct scl_spirv_instruction *at = function; at->opcode != SpvOpFunctionEnd; at++)
        if (at->opcode == SpvOpLine)
            return at;
    return NULL;
}

static const char *name_of(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *function)
{
    for (const struct scl_spirv_instruction *at = reader->instructions; !function->name && at < reader->entries_end;
         at++)
        if (at->opcode == SpvOpEntryPoint && at->operands[1] == function->operands[-1])
            return (const char *)(at->operands + 2);
    return function->name ? function->name : "unnamed";
}

void scl_spirv_lines_enter(struct scl_spirv_reader *reader, LLVMValueRef function,
                           const struct scl_spirv_instruction *body)
{
    const struct scl_spirv_instruction *line = first_line(reader, body);
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
    if (!line)
        return;
    LLVMMetadataRef file = file_of(reader, line);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(reader->lines, file, NULL, 0, LLVMDIFlagZero);
    const char *name = name_of(reader, body);
    unsigned number = line->operands[LINE_OPERAND];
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

static LLVMValueRef line(struct scl_spirv_reader *reader)
{
    LLVMMetadataRef scope = reader->function ? LLVMGetSubprogram(reader->function->value) : NULL;
    if (!scope)
        return NULL;
    if (reader->at->opcode == SpvOpNoLine) {
        move_to(reader, scope, 0, 0);
        return NULL;
    }
    LLVMMetadataRef file = file_of(reader, reader->at);
    if (file != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(reader->lines, scope, file, 0);
    move_to(reader, scope, reader->at->operands[LINE_OPERAND], reader->at->operands[COLUMN_OPERAND]);
    return NULL;
}

const struct scl_spirv_rule scl_spirv_line_rules[] = {
    {SpvOpLine, .translate = line},
    {SpvOpNoLine, .translate = line},
    {0},
};
