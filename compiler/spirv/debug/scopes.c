/* Translates the functions and the blocks of debug information, and the places where functions were inlined. */
#include "compiler/spirv/debug/debug.h"

#include "compiler/bridge/debug.h"

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Debug information does not say which files are system headers. But a program may define no function in the namespaces
 * of C++ and SYCL, and none whose name is reserved. */
static bool is_of_library(const char *name, const char *linkage_name)
{
    static const char *const namespaces[] = {"St", "4sycl", "6oneapi", "7hipsycl"};
    if (!starts(linkage_name, "_Z"))
        return starts(name, "__");
    const char *outermost = linkage_name + 2 + strspn(linkage_name + 2, "ZNLrVKRO");
    for (size_t i = 0; i < SCL_COUNT(namespaces); i++)
        if (starts(outermost, namespaces[i]))
            return true;
    return starts(outermost + strspn(outermost, "0123456789"), "__");
}

static LLVMMetadataRef empty_signature(struct scl_spirv_debug *debug)
{
    return LLVMDIBuilderCreateSubroutineType(debug->builder, NULL, NULL, 0, LLVMDIFlagZero);
}

/* A library's function is marked artificial, which asks that what happens in it be blamed on its caller's line. */
static void function(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, TYPE, SOURCE, LINE, COLUMN, PARENT, LINKAGE_NAME, FLAGS };
    const char *name = scl_entry_text(debug, entry, NAME), *linkage_name = scl_entry_text(debug, entry, LINKAGE_NAME);
    name = name[0] ? name : "unnamed";
    scl_entry *signature = scl_entry_operand(debug, entry, TYPE);
    LLVMMetadataRef type =
        scl_entry_kind(debug, signature) == SCL_ENTRY(TypeFunction) ? scl_entry_type(debug, signature)->node : NULL;
    LLVMMetadataRef file = scl_entry_file(debug, entry, SOURCE);
    unsigned line = scl_entry_number(debug, entry, LINE);
    bool is_artificial =
        scl_entry_number(debug, entry, FLAGS) & OpenCLDebugInfo100FlagArtificial || is_of_library(name, linkage_name);
    made->node = LLVMDIBuilderCreateFunction(debug->builder, file, SCL_TEXT(name), SCL_TEXT(linkage_name), file, line,
                                             type ? type : empty_signature(debug), false, true, line,
                                             is_artificial ? LLVMDIFlagArtificial : LLVMDIFlagZero, false);
    made->function = made;
}

struct scl_described *scl_entry_invent_function(struct scl_spirv_debug *debug, const char *name,
                                                struct scl_spirv_position position)
{
    struct scl_described *made = SCL_NEW(debug->unit, struct scl_described, 1);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(debug->builder, SCL_TEXT(position.file), "", 0);
    made->node = LLVMDIBuilderCreateFunction(debug->builder, file, SCL_TEXT(name), "", 0, file, position.line,
                                             empty_signature(debug), false, true, position.line, LLVMDIFlagZero, false);
    made->function = made;
    return made;
}

/* A discriminator serves to put part of a block in another file. */
static void block(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { SOURCE, LINE, COLUMN, PARENT, PARENT_OF_DISCRIMINATOR = 2 };
    bool is_block = scl_entry_kind(debug, entry) == SCL_ENTRY(LexicalBlock);
    const struct scl_described *outer =
        scl_entry_scope(debug, scl_entry_operand(debug, entry, is_block ? PARENT : PARENT_OF_DISCRIMINATOR));
    LLVMMetadataRef parent = scl_entry_contain(made, outer), file = scl_entry_file(debug, entry, SOURCE);
    if (!parent)
        return;
    made->node = is_block ? LLVMDIBuilderCreateLexicalBlock(debug->builder, parent, file,
                                                            scl_entry_number(debug, entry, LINE), 0)
                          : LLVMDIBuilderCreateLexicalBlockFile(debug->builder, parent, file, 0);
    made->function = outer->function;
}

static void translate_scope(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    uint32_t kind = scl_entry_kind(debug, entry);
    if (kind == SCL_ENTRY(Function))
        function(debug, entry, made);
    else if (kind == SCL_ENTRY(LexicalBlock) || kind == SCL_ENTRY(LexicalBlockDiscriminator))
        block(debug, entry, made);
}

struct scl_described *scl_entry_scope(struct scl_spirv_debug *debug, scl_entry *entry)
{
    return scl_entry_translate(debug, &debug->scopes, entry, translate_scope);
}

static void translate_place(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { LINE, SCOPE, OUTER };
    if (scl_entry_kind(debug, entry) != SCL_ENTRY(InlinedAt))
        return;
    /* Version 200 has a column after the line. */
    unsigned extra = scl_entry_kind(debug, scl_entry_operand(debug, entry, SCOPE)) == SCL_NO_ENTRY;
    const struct scl_described *scope = scl_entry_scope(debug, scl_entry_operand(debug, entry, SCOPE + extra));
    const struct scl_described *outer = scl_entry_place(debug, scl_entry_operand(debug, entry, OUTER + extra));
    LLVMMetadataRef inlined_at = scl_entry_contain(made, outer);
    if (!scope->node)
        return;
    made->node = scl_debug_create_call_site(scope->node, scl_entry_number(debug, entry, LINE),
                                            extra ? scl_entry_number(debug, entry, LINE + 1) : 0, inlined_at);
    made->function = inlined_at ? outer->function : scope->function;
}

struct scl_described *scl_entry_place(struct scl_spirv_debug *debug, scl_entry *entry)
{
    return scl_entry_translate(debug, &debug->places, entry, translate_place);
}
