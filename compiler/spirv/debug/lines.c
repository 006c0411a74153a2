/* Follows the scopes and the source positions through each function, and gives them to its instructions.
 *
 * A position comes from OpLine or DebugLine. A module may have those alone, without any scope.
 */
#include "compiler/spirv/debug/debug.h"

#include "compiler/bridge/debug.h"

static struct scl_spirv_position position_of(const struct scl_spirv_debug *debug, scl_entry *at)
{
    enum { SOURCE, FIRST_LINE, LAST_LINE, FIRST_COLUMN };
    if (at->opcode == SpvOpLine) {
        scl_entry *file = at->operands[0] < debug->reader->id_bound ? debug->reader->by_id[at->operands[0]] : NULL;
        const char *path = file && file->opcode == SpvOpString ? (const char *)file->operands : "";
        return (struct scl_spirv_position){path[0] ? path : NULL, at->operands[1], at->operands[2]};
    }
    if (scl_entry_kind(debug, at) != SCL_ENTRY(Line) || !scl_entry_path(debug, at, SOURCE)[0])
        return (struct scl_spirv_position){0};
    return (struct scl_spirv_position){scl_entry_path(debug, at, SOURCE), scl_entry_number(debug, at, FIRST_LINE),
                                       scl_entry_number(debug, at, FIRST_COLUMN)};
}

/* Notes what can only be learnt from the whole module. */
static void survey(struct scl_spirv_debug *debug, scl_entry *at)
{
    enum { FUNCTION_OF_DESCRIPTION = 9, ARGUMENT_OF_VARIABLE = 7 };
    uint32_t kind = scl_entry_kind(debug, at);
    if (kind == SCL_ENTRY(FunctionDefinition) && at->owner)
        scl_map_set(debug->unit, &debug->descriptions, at->owner, (void *)scl_entry_operand(debug, at, 0));
    if (kind == SCL_ENTRY(Function) && scl_entry_operand(debug, at, FUNCTION_OF_DESCRIPTION))
        scl_map_set(debug->unit, &debug->descriptions, scl_entry_operand(debug, at, FUNCTION_OF_DESCRIPTION),
                    (void *)at);
    if (kind == SCL_ENTRY(TypeTemplate) && scl_entry_operand(debug, at, 0))
        scl_map_set(debug->unit, &debug->templates, scl_entry_operand(debug, at, 0), (void *)at);
    if (kind == SCL_ENTRY(LocalVariable) && scl_entry_word(at, ARGUMENT_OF_VARIABLE)) {
        scl_entry *number = scl_entry_operand(debug, at, ARGUMENT_OF_VARIABLE);
        debug->has_literal_arguments |= !number || number->opcode != SpvOpConstant;
    }
}

void scl_spirv_debug_begin(struct scl_spirv_reader *reader)
{
    enum { SOURCE_OF_UNIT = 2, LANGUAGE_OF_UNIT };
    struct scl_spirv_debug *debug = SCL_NEW(reader->unit, struct scl_spirv_debug, 1);
    *debug = (struct scl_spirv_debug){.reader = reader, .unit = reader->unit};
    const char *first_file = NULL;
    bool is_cxx = false;
    for (scl_entry *at = reader->instructions; at < reader->end; at++) {
        survey(debug, at);
        first_file = first_file ? first_file : position_of(debug, at).file;
        if (scl_entry_kind(debug, at) != SCL_ENTRY(CompilationUnit))
            continue;
        if (!first_file && scl_entry_path(debug, at, SOURCE_OF_UNIT)[0])
            first_file = scl_entry_path(debug, at, SOURCE_OF_UNIT);
        /* Producers have many numbers for the dialects of C++. */
        is_cxx |= scl_entry_number(debug, at, LANGUAGE_OF_UNIT) != SpvSourceLanguageOpenCL_C;
    }
    if (!first_file)
        return;
    reader->debug = debug;
    debug->builder = LLVMCreateDIBuilder(reader->unit->module);
    debug->main_file = LLVMDIBuilderCreateFile(debug->builder, SCL_TEXT(first_file), "", 0);
    scl_debug_begin_unit(reader->unit->module, debug->builder, debug->main_file, is_cxx);
}

static void move_to(struct scl_spirv_debug *debug, struct scl_spirv_position position)
{
    LLVMMetadataRef scope = debug->scope->node;
    LLVMMetadataRef file =
        position.file ? LLVMDIBuilderCreateFile(debug->builder, SCL_TEXT(position.file), "", 0) : NULL;
    if (file && file != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(debug->builder, scope, file, 0);
    LLVMSetCurrentDebugLocation2(debug->reader->builder,
                                 LLVMDIBuilderCreateDebugLocation(debug->unit->context, position.line,
                                                                  position.line ? position.column : 0, scope,
                                                                  debug->inlined_at ? debug->inlined_at->node : NULL));
}

/* That of the OpLine that stands just before a function, or else the first line inside it. */
static struct scl_spirv_position first_position(const struct scl_spirv_debug *debug, scl_entry *function)
{
    if (function > debug->reader->instructions && function[-1].opcode == SpvOpLine)
        return position_of(debug, function - 1);
    struct scl_spirv_position found = {0};
    for (scl_entry *at = function; !found.line && at->opcode != SpvOpFunctionEnd; at++)
        if (position_of(debug, at).file)
            found = position_of(debug, at);
    return found;
}

static const char *name_of(const struct scl_spirv_reader *reader, scl_entry *function)
{
    for (scl_entry *at = reader->instructions; !function->name && at < reader->entries_end; at++)
        if (at->opcode == SpvOpEntryPoint && at->operands[1] == function->operands[-1])
            return (const char *)(at->operands + 2);
    return function->name ? function->name : "unnamed";
}

/* The function that the module says it is, or else the one that its first scope is in. NULL if there is none. */
static struct scl_described *description_of(struct scl_spirv_debug *debug, scl_entry *function)
{
    struct scl_described *found = scl_entry_scope(debug, scl_map_get(&debug->descriptions, function))->function;
    for (scl_entry *at = function; !found && at->opcode != SpvOpFunctionEnd; at++) {
        if (scl_entry_kind(debug, at) != SCL_ENTRY(Scope))
            continue;
        found = scl_entry_place(debug, scl_entry_operand(debug, at, 1))->function;
        found = found ? found : scl_entry_scope(debug, scl_entry_operand(debug, at, 0))->function;
    }
    return found;
}

void scl_spirv_debug_enter(struct scl_spirv_reader *reader)
{
    struct scl_spirv_debug *debug = reader->debug;
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
    if (!debug)
        return;
    struct scl_spirv_position first = first_position(debug, reader->function);
    struct scl_described *own = description_of(debug, reader->function);
    bool is_described = own && !own->is_attached;
    if (!is_described)
        own = first.file ? scl_entry_invent_function(debug, name_of(reader, reader->function), first) : NULL;
    debug->own = debug->scope = own;
    debug->inlined_at = NULL;
    debug->position = (struct scl_spirv_position){0};
    debug->bindings = NULL;
    debug->bindings_end = &debug->bindings;
    if (!own)
        return;
    own->is_attached = true;
    LLVMSetSubprogram(reader->function->value, own->node);
    move_to(debug, (struct scl_spirv_position){.line = is_described ? 0 : first.line});
}

/* Returns false, and goes to the function's own scope, unless the entry names one that is in the function. */
static bool change_scope(struct scl_spirv_debug *debug, scl_entry *entry)
{
    struct scl_described *scope = scl_entry_scope(debug, scl_entry_operand(debug, entry, 0));
    struct scl_described *place = scl_entry_place(debug, scl_entry_operand(debug, entry, 1));
    bool is_inside = scope->node && (place->node ? place : scope)->function == debug->own;
    debug->scope = is_inside ? scope : debug->own;
    debug->inlined_at = is_inside && place->node ? place : NULL;
    return is_inside;
}

LLVMValueRef scl_spirv_debug_follow(struct scl_spirv_reader *reader)
{
    struct scl_spirv_debug *debug = reader->debug;
    if (!debug || !reader->function || !LLVMGetSubprogram(reader->function->value))
        return NULL;
    uint32_t kind = scl_entry_kind(debug, reader->at);
    struct scl_spirv_position position = position_of(debug, reader->at);
    if (position.file || reader->at->opcode == SpvOpNoLine || kind == SCL_ENTRY(NoLine)) {
        debug->position = position;
        move_to(debug, position);
    } else if (kind == SCL_ENTRY(Scope) || kind == SCL_ENTRY(NoScope)) {
        move_to(debug, change_scope(debug, reader->at) ? debug->position : (struct scl_spirv_position){0});
    } else if (kind == SCL_ENTRY(Declare) || kind == SCL_ENTRY(Value)) {
        scl_entry_bind(debug, reader->at);
    }
    return NULL;
}

void scl_spirv_debug_leave(struct scl_spirv_reader *reader)
{
    if (reader->debug && LLVMGetSubprogram(reader->function->value))
        scl_entry_insert_bindings(reader->debug);
    LLVMSetCurrentDebugLocation2(reader->builder, NULL);
}

void scl_spirv_debug_end(struct scl_spirv_reader *reader)
{
    struct scl_spirv_debug *debug = reader->debug;
    if (!debug)
        return;
    scl_entry_describe_rest(debug);
    scl_entry_fill_structs(debug);
    LLVMDIBuilderFinalize(debug->builder);
    LLVMDisposeDIBuilder(debug->builder);
}

const struct scl_spirv_rule scl_spirv_line_rules[] = {
    {SpvOpLine, .translate = scl_spirv_debug_follow},
    {SpvOpNoLine, .translate = scl_spirv_debug_follow},
    {0},
};
