/* Reads the operands of debug instructions, whichever set they are of and however damaged they are. */
#include "compiler/spirv/debug/debug.h"

#include <sys/param.h>

#define NON_SEMANTIC_SET "NonSemantic.Shader.DebugInfo."

/* The operands of an OpExtInst. */
enum { SET, NUMBER, FIRST };

static scl_entry *find(const struct scl_spirv_debug *debug, uint32_t id)
{
    return id < debug->reader->id_bound ? debug->reader->by_id[id] : NULL;
}

static const char *set_of(const struct scl_spirv_debug *debug, scl_entry *entry)
{
    scl_entry *set = entry && entry->opcode == SpvOpExtInst ? find(debug, entry->operands[SET]) : NULL;
    return set && set->opcode == SpvOpExtInstImport ? (const char *)set->operands : "";
}

bool scl_entry_is_non_semantic(const struct scl_spirv_debug *debug, scl_entry *entry)
{
    return strncmp(set_of(debug, entry), NON_SEMANTIC_SET, strlen(NON_SEMANTIC_SET)) == 0;
}

/* SPIRV.debug is the name that older translators gave OpenCL.DebugInfo.100. */
uint32_t scl_entry_kind(const struct scl_spirv_debug *debug, scl_entry *entry)
{
    const char *set = set_of(debug, entry);
    bool is_entry = scl_entry_is_non_semantic(debug, entry) || strcmp(set, "OpenCL.DebugInfo.100") == 0 ||
                    strcmp(set, "SPIRV.debug") == 0;
    return entry && is_entry ? entry->operands[NUMBER] : SCL_NO_ENTRY;
}

unsigned scl_entry_count(scl_entry *entry)
{
    return entry && entry->opcode == SpvOpExtInst ? entry->count - FIRST : 0;
}

uint32_t scl_entry_word(scl_entry *entry, unsigned index)
{
    return index < scl_entry_count(entry) ? entry->operands[FIRST + index] : 0;
}

scl_entry *scl_entry_operand(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    scl_entry *operand = index < scl_entry_count(entry) ? find(debug, scl_entry_word(entry, index)) : NULL;
    return scl_entry_kind(debug, operand) == SCL_ENTRY(TypeTemplate) ? find(debug, scl_entry_word(operand, 0))
                                                                     : operand;
}

const char *scl_entry_text(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    scl_entry *string = scl_entry_operand(debug, entry, index);
    return string && string->opcode == SpvOpString ? (const char *)string->operands : "";
}

uint64_t scl_entry_constant(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    scl_entry *constant = scl_entry_operand(debug, entry, index);
    if (!constant || constant->opcode != SpvOpConstant || !constant->count)
        return 0;
    return constant->operands[0] | (constant->count > 1 ? (uint64_t)constant->operands[1] << 32 : 0);
}

uint32_t scl_entry_number(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    return scl_entry_is_non_semantic(debug, entry) ? (uint32_t)scl_entry_constant(debug, entry, index)
                                                   : scl_entry_word(entry, index);
}

/* LLVM's translator sometimes names the file's string, where the specification has a DebugSource. */
const char *scl_entry_path(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    scl_entry *source = scl_entry_operand(debug, entry, index);
    return scl_entry_kind(debug, source) == SCL_ENTRY(Source) ? scl_entry_text(debug, source, 0)
                                                              : scl_entry_text(debug, entry, index);
}

LLVMMetadataRef scl_entry_file(const struct scl_spirv_debug *debug, scl_entry *entry, unsigned index)
{
    const char *path = scl_entry_path(debug, entry, index);
    return path[0] ? LLVMDIBuilderCreateFile(debug->builder, SCL_TEXT(path), "", 0) : debug->main_file;
}

struct scl_described *scl_entry_translate(struct scl_spirv_debug *debug, struct scl_map *known, scl_entry *entry,
                                          scl_entry_translator *translator)
{
    struct scl_described *made = entry ? scl_map_get(known, entry) : NULL;
    if (made)
        return made;
    made = SCL_NEW(debug->unit, struct scl_described, 1);
    if (!entry)
        return made;
    scl_map_set(debug->unit, known, entry, made);
    if (debug->depth++ < SCL_MOST_DEBUG_DEPTH)
        translator(debug, entry, made);
    debug->depth--;
    return made;
}

LLVMMetadataRef scl_entry_contain(struct scl_described *whole, const struct scl_described *part)
{
    if (part->depth >= SCL_MOST_DEBUG_DEPTH)
        return NULL;
    whole->depth = MAX(whole->depth, part->depth + 1);
    return part->node;
}
