/* Translates the types of debug information.
 *
 * A struct gets its members last, so the way from a struct back to itself is never walked. Member functions are
 * left out: they are inlined, so a debugger could call none.
 */
#include "compiler/spirv/debug/debug.h"

#include "compiler/bridge/debug.h"

enum { POINTER_BITS = 64 };

struct scl_unfilled {
    scl_entry *entry;
    LLVMMetadataRef node;
    struct scl_unfilled *next;
};

/* Takes the size of that type too. */
static LLVMMetadataRef base_of(struct scl_spirv_debug *debug, scl_entry *entry, unsigned index,
                               struct scl_described *made)
{
    const struct scl_described *base = scl_entry_type(debug, scl_entry_operand(debug, entry, index));
    LLVMMetadataRef node = scl_entry_contain(made, base);
    made->bits = node ? base->bits : 0;
    return node;
}

LLVMMetadataRef scl_entry_solid_type(struct scl_spirv_debug *debug, LLVMMetadataRef type)
{
    enum { STRUCT_TAG = 0x13 };
    if (type && LLVMGetMetadataKind(type) != LLVMDISubroutineTypeMetadataKind)
        return type;
    /* gdb would print an unspecified type as an int. */
    return LLVMDIBuilderCreateForwardDecl(debug->builder, STRUCT_TAG, SCL_TEXT("unknown"), NULL, NULL, 0, 0, 0, 0, "",
                                          0);
}

/* A namespace is a block with a name. */
static void translate_namespace(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { PARENT = 3, NAME, IS_INLINE };
    if (scl_entry_kind(debug, entry) != SCL_ENTRY(LexicalBlock) || scl_entry_count(entry) <= NAME)
        return;
    const struct scl_described *parent =
        scl_entry_translate(debug, &debug->namespaces, scl_entry_operand(debug, entry, PARENT), translate_namespace);
    scl_entry *is_inline = scl_entry_operand(debug, entry, IS_INLINE);
    const char *name = scl_entry_text(debug, entry, NAME);
    made->node = LLVMDIBuilderCreateNameSpace(debug->builder, scl_entry_contain(made, parent), SCL_TEXT(name),
                                              is_inline && is_inline->opcode == SpvOpConstantTrue);
}

LLVMMetadataRef scl_entry_context(struct scl_spirv_debug *debug, scl_entry *parent, struct scl_described *child)
{
    return scl_entry_contain(child, scl_entry_kind(debug, parent) == SCL_ENTRY(TypeComposite)
                                        ? scl_entry_type(debug, parent)
                                        : scl_entry_translate(debug, &debug->namespaces, parent, translate_namespace));
}

static LLVMMetadataRef basic(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, SIZE, ENCODING };
    /* DWARF's, from DW_ATE_address to DW_ATE_unsigned_char. */
    static const LLVMDWARFTypeEncoding encodings[] = {0, 1, 2, 4, 5, 6, 7, 8};
    const char *name = scl_entry_text(debug, entry, NAME);
    uint32_t encoding = scl_entry_number(debug, entry, ENCODING);
    uint64_t bits = scl_entry_constant(debug, entry, SIZE);
    if (!name[0])
        return NULL;
    if (bits == 0 || bits % 8 || bits > 128)
        return LLVMDIBuilderCreateUnspecifiedType(debug->builder, SCL_TEXT(name));
    /* SPIR-V has no encoding for char16_t and its like. */
    encoding = encoding && encoding < SCL_COUNT(encodings) ? encoding : OpenCLDebugInfo100Unsigned;
    made->bits = bits;
    return LLVMDIBuilderCreateBasicType(debug->builder, SCL_TEXT(name), bits, encodings[encoding], LLVMDIFlagZero);
}

static LLVMMetadataRef pointer(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { BASE, STORAGE, FLAGS };
    enum { REFERENCE_TAG = 0x10, RVALUE_REFERENCE_TAG = 0x42 };
    LLVMMetadataRef base = base_of(debug, entry, BASE, made);
    uint32_t flags = scl_entry_number(debug, entry, FLAGS);
    made->bits = POINTER_BITS;
    if (base && flags & (OpenCLDebugInfo100FlagLValueReference | OpenCLDebugInfo100FlagRValueReference))
        return LLVMDIBuilderCreateReferenceType(
            debug->builder, flags & OpenCLDebugInfo100FlagLValueReference ? REFERENCE_TAG : RVALUE_REFERENCE_TAG, base);
    return LLVMDIBuilderCreatePointerType(debug->builder, base, POINTER_BITS, 0, 0, "", 0);
}

static LLVMMetadataRef qualified(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { BASE, QUALIFIER };
    enum { CONST_TAG = 0x26, VOLATILE_TAG = 0x35 };
    LLVMMetadataRef base = base_of(debug, entry, BASE, made);
    uint32_t qualifier = scl_entry_number(debug, entry, QUALIFIER);
    if (qualifier > OpenCLDebugInfo100VolatileType)
        return base;
    return LLVMDIBuilderCreateQualifiedType(debug->builder,
                                            qualifier == OpenCLDebugInfo100ConstType ? CONST_TAG : VOLATILE_TAG, base);
}

static uint32_t length_of(struct scl_spirv_debug *debug, scl_entry *array, unsigned index)
{
    enum { LOWER_BOUND, UPPER_BOUND, COUNT };
    scl_entry *range = scl_entry_operand(debug, array, index);
    uint64_t length = scl_entry_kind(debug, range) == SCL_ENTRY(TypeSubrange) ? scl_entry_constant(debug, range, COUNT)
                                                                              : scl_entry_constant(debug, array, index);
    return length <= INT32_MAX ? (uint32_t)length : 0;
}

/* LLVM's translator follows the lengths with the lower bounds, which in C are 0 or absent. */
static LLVMMetadataRef array(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    LLVMMetadataRef element = base_of(debug, entry, 0, made);
    LLVMMetadataRef *ranges = SCL_NEW(debug->unit, LLVMMetadataRef, scl_entry_count(entry) + 1);
    unsigned count = 0;
    for (; count == 0 || length_of(debug, entry, 1 + count); count++) {
        ranges[count] = LLVMDIBuilderGetOrCreateSubrange(debug->builder, 0, length_of(debug, entry, 1 + count));
        if (__builtin_mul_overflow(made->bits, length_of(debug, entry, 1 + count), &made->bits))
            made->bits = 0;
    }
    return element ? LLVMDIBuilderCreateArrayType(debug->builder, made->bits, 0, element, ranges, count) : NULL;
}

static LLVMMetadataRef vector(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { BASE, COUNT, MOST_COMPONENTS = 1024 };
    LLVMMetadataRef element = base_of(debug, entry, BASE, made);
    uint32_t count = scl_entry_number(debug, entry, COUNT);
    if (!made->bits || count == 0 || count > MOST_COMPONENTS)
        return NULL;
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(debug->builder, 0, count);
    made->bits *= count == 3 ? 4 : count;
    return LLVMDIBuilderCreateVectorType(debug->builder, made->bits, 0, element, &range, 1);
}

static LLVMMetadataRef alias(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, BASE, SOURCE, LINE, COLUMN, PARENT };
    const char *name = scl_entry_text(debug, entry, NAME);
    LLVMMetadataRef base = base_of(debug, entry, BASE, made);
    if (!base || !name[0])
        return base;
    return LLVMDIBuilderCreateTypedef(debug->builder, base, SCL_TEXT(name), scl_entry_file(debug, entry, SOURCE),
                                      scl_entry_number(debug, entry, LINE),
                                      scl_entry_context(debug, scl_entry_operand(debug, entry, PARENT), made), 0);
}

static LLVMMetadataRef signature(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { FLAGS, RESULT };
    unsigned count = scl_entry_count(entry) > RESULT ? scl_entry_count(entry) - RESULT : 0;
    LLVMMetadataRef *types = SCL_NEW(debug->unit, LLVMMetadataRef, count);
    for (unsigned i = 0; i < count; i++) {
        types[i] = base_of(debug, entry, RESULT + i, made);
        types[i] = i ? scl_entry_solid_type(debug, types[i]) : types[i];
    }
    made->bits = 0;
    return LLVMDIBuilderCreateSubroutineType(debug->builder, NULL, types, count, LLVMDIFlagZero);
}

static LLVMMetadataRef enumeration(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, BASE, SOURCE, LINE, COLUMN, PARENT, SIZE, FLAGS, VALUES };
    uint64_t bits = scl_entry_constant(debug, entry, SIZE);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return base_of(debug, entry, BASE, made);
    LLVMMetadataRef *values = SCL_NEW(debug->unit, LLVMMetadataRef, scl_entry_count(entry) / 2);
    unsigned count = 0;
    for (unsigned i = VALUES; i + 1 < scl_entry_count(entry); i += 2) {
        const char *name = scl_entry_text(debug, entry, i + 1);
        uint64_t value = scl_entry_constant(debug, entry, i);
        /* The translator writes every value in 32 bits. */
        if (name[0])
            values[count++] = LLVMDIBuilderCreateEnumerator(debug->builder, SCL_TEXT(name),
                                                            value >> 32 ? (int64_t)value : (int32_t)value, false);
    }
    const char *name = scl_entry_text(debug, entry, NAME);
    made->bits = bits;
    return LLVMDIBuilderCreateEnumerationType(
        debug->builder, scl_entry_context(debug, scl_entry_operand(debug, entry, PARENT), made), SCL_TEXT(name),
        scl_entry_file(debug, entry, SOURCE), scl_entry_number(debug, entry, LINE), bits, 0, values, count, NULL);
}

enum { COMPOSITE_SIZE = 7, COMPOSITE_FLAGS, COMPOSITE_MEMBERS };

static LLVMMetadataRef composite(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    enum { NAME, TAG, SOURCE, LINE, COLUMN, PARENT };
    const char *name = scl_entry_text(debug, entry, NAME);
    /* DPC++ gives a lambda's class its mangled name. */
    name = strncmp(name, "_ZTS", strlen("_ZTS")) == 0 ? "" : name;
    made->bits = scl_entry_constant(debug, entry, COMPOSITE_SIZE);
    struct scl_debug_struct description = {
        .name = name,
        .context = scl_entry_context(debug, scl_entry_operand(debug, entry, PARENT), made),
        .file = scl_entry_file(debug, entry, SOURCE),
        .line = scl_entry_number(debug, entry, LINE),
        .bits = made->bits,
        .is_union = scl_entry_number(debug, entry, TAG) == OpenCLDebugInfo100Union,
        .is_declaration = scl_entry_number(debug, entry, COMPOSITE_FLAGS) & OpenCLDebugInfo100FlagFwdDecl,
    };
    struct scl_unfilled *unfilled = SCL_NEW(debug->unit, struct scl_unfilled, 1);
    *unfilled =
        (struct scl_unfilled){entry, scl_debug_create_struct(debug->unit->context, &description), debug->unfilled};
    debug->unfilled = unfilled;
    return unfilled->node;
}

static void translate_type(struct scl_spirv_debug *debug, scl_entry *entry, struct scl_described *made)
{
    static LLVMMetadataRef (*const makers[])(struct scl_spirv_debug *, scl_entry *, struct scl_described *) = {
        [SCL_ENTRY(TypeBasic)] = basic,         [SCL_ENTRY(TypePointer)] = pointer,
        [SCL_ENTRY(TypeQualifier)] = qualified, [SCL_ENTRY(TypeArray)] = array,
        [SCL_ENTRY(TypeVector)] = vector,       [SCL_ENTRY(Typedef)] = alias,
        [SCL_ENTRY(TypeFunction)] = signature,  [SCL_ENTRY(TypeEnum)] = enumeration,
        [SCL_ENTRY(TypeComposite)] = composite,
    };
    uint32_t kind = scl_entry_kind(debug, entry);
    made->node = kind < SCL_COUNT(makers) && makers[kind] ? makers[kind](debug, entry, made) : NULL;
    made->bits = made->node ? made->bits : 0;
}

struct scl_described *scl_entry_type(struct scl_spirv_debug *debug, scl_entry *entry)
{
    return scl_entry_translate(debug, &debug->types, entry, translate_type);
}

/* In OpenCL.DebugInfo.100, a member and a base class also name their struct. */
static LLVMMetadataRef member(struct scl_spirv_debug *debug, scl_entry *entry, LLVMMetadataRef whole)
{
    enum { NAME, TYPE, SOURCE, LINE, COLUMN, OFFSET, SIZE, FLAGS };
    unsigned extra = !scl_entry_is_non_semantic(debug, entry);
    if (scl_entry_number(debug, entry, FLAGS + extra) & OpenCLDebugInfo100FlagStaticMember)
        return NULL;
    const char *name = scl_entry_text(debug, entry, NAME);
    const struct scl_described *type = scl_entry_type(debug, scl_entry_operand(debug, entry, TYPE));
    uint64_t offset = scl_entry_constant(debug, entry, OFFSET + extra),
             bits = scl_entry_constant(debug, entry, SIZE + extra);
    if (bits && type->bits <= 64 && bits <= type->bits && (bits < type->bits || offset % 8))
        return LLVMDIBuilderCreateBitFieldMemberType(debug->builder, whole, SCL_TEXT(name), NULL, 0, bits, offset, 0,
                                                     LLVMDIFlagZero, type->node);
    return LLVMDIBuilderCreateMemberType(debug->builder, whole, SCL_TEXT(name), NULL, 0, type->bits, 0, offset,
                                         LLVMDIFlagZero, scl_entry_solid_type(debug, type->node));
}

static LLVMMetadataRef base_class(struct scl_spirv_debug *debug, scl_entry *entry, LLVMMetadataRef whole)
{
    enum { BASE, OFFSET };
    unsigned extra = !scl_entry_is_non_semantic(debug, entry);
    LLVMMetadataRef base = scl_entry_type(debug, scl_entry_operand(debug, entry, BASE + extra))->node;
    return base ? LLVMDIBuilderCreateInheritance(debug->builder, whole, base,
                                                 scl_entry_constant(debug, entry, OFFSET + extra), 0, LLVMDIFlagPublic)
                : NULL;
}

/* A debugger's pretty printers ask for these by their positions, so the list ends at the first that we cannot give. */
static LLVMMetadataRef template_arguments(struct scl_spirv_debug *debug, scl_entry *wrapper)
{
    enum { NAME, TYPE, VALUE };
    LLVMMetadataRef *arguments = SCL_NEW(debug->unit, LLVMMetadataRef, scl_entry_count(wrapper));
    unsigned count = 0;
    for (scl_entry *at; (at = scl_entry_operand(debug, wrapper, 1 + count));) {
        LLVMMetadataRef type = scl_entry_type(debug, scl_entry_operand(debug, at, TYPE))->node;
        scl_entry *value = scl_entry_operand(debug, at, VALUE);
        if (scl_entry_kind(debug, at) != SCL_ENTRY(TypeTemplateParameter) || !type)
            break;
        arguments[count++] = scl_debug_create_template_argument(
            scl_entry_text(debug, at, NAME), type, value && !value->owner && !value->made_for ? value->value : NULL);
    }
    return count ? LLVMDIBuilderGetOrCreateArray(debug->builder, arguments, count) : NULL;
}

void scl_entry_fill_structs(struct scl_spirv_debug *debug)
{
    while (debug->unfilled) {
        const struct scl_unfilled *whole = debug->unfilled;
        debug->unfilled = whole->next;
        LLVMMetadataRef *members = SCL_NEW(debug->unit, LLVMMetadataRef, scl_entry_count(whole->entry));
        size_t count = 0;
        for (unsigned i = COMPOSITE_MEMBERS; i < scl_entry_count(whole->entry); i++) {
            scl_entry *part = scl_entry_operand(debug, whole->entry, i);
            uint32_t kind = scl_entry_kind(debug, part);
            members[count] = kind == SCL_ENTRY(TypeMember)        ? member(debug, part, whole->node)
                             : kind == SCL_ENTRY(TypeInheritance) ? base_class(debug, part, whole->node)
                                                                  : NULL;
            count += members[count] != NULL;
        }
        scl_debug_set_members(whole->node, LLVMDIBuilderGetOrCreateArray(debug->builder, members, count),
                              template_arguments(debug, scl_map_get(&debug->templates, whole->entry)));
    }
}
