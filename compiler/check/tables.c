/* Builds the tables of abi/checks.h. */
#include "compiler/check/instrumenter.h"

#include "compiler/bridge/debug.h"
#include "compiler/debug/debug.h"
#include "compiler/ir/attribute.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef add_constant(struct scl_instrumenter *checker, const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(checker->unit->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, strcmp(name, SCL_CHECKS_SYMBOL) != 0 ? LLVMPrivateLinkage : LLVMExternalLinkage);
    return LLVMConstPtrToInt(global, checker->word);
}

/* Equal contents get the same address. */
static LLVMValueRef add_bytes(struct scl_instrumenter *checker, const char *bytes, size_t length)
{
    if (!bytes)
        return LLVMConstNull(checker->word);
    LLVMValueRef value = LLVMConstStringInContext2(checker->unit->context, bytes, length, false);
    if (!scl_map_get(&checker->strings, value))
        scl_map_set(checker->unit, &checker->strings, value, add_constant(checker, "text", value));
    return scl_map_get(&checker->strings, value);
}

static LLVMValueRef add_text(struct scl_instrumenter *checker, const char *text)
{
    return add_bytes(checker, text, text ? strlen(text) : 0);
}

static LLVMValueRef number(struct scl_instrumenter *checker, uint64_t value)
{
    return LLVMConstInt(checker->word, value, false);
}

#define ADD_ROW(checker, table, ...)                                                                                   \
    add_row(checker, table, (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

static LLVMValueRef add_row(struct scl_instrumenter *checker, struct scl_table *table, const LLVMValueRef *words,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        scl_values_add(checker->unit, &table->words, words[i]);
    return number(checker, table->count++);
}

LLVMValueRef scl_check_operand_of(struct scl_unit *unit, LLVMValueRef node, unsigned index)
{
    LLVMValueRef *operands = SCL_NEW(unit, LLVMValueRef, LLVMGetMDNodeNumOperands(node) + index + 1);
    LLVMGetMDNodeOperands(node, operands);
    return operands[index];
}

const char *scl_check_text_of(struct scl_unit *unit, LLVMValueRef string)
{
    unsigned length = 0;
    const char *text = string ? LLVMGetMDString(string, &length) : NULL;
    return scl_unit_format(unit, "%.*s", (int)length, text ? text : "");
}

static const char *function_of(struct scl_unit *unit, LLVMMetadataRef scope)
{
    enum { PARENT_OPERAND = 1, NAME_OPERAND = 2 };
    LLVMValueRef node = LLVMMetadataAsValue(unit->context, scope);
    while (LLVMGetMetadataKind(LLVMValueAsMetadata(node)) != LLVMDISubprogramMetadataKind)
        node = scl_check_operand_of(unit, node, PARENT_OPERAND);
    return scl_check_text_of(unit, scl_check_operand_of(unit, node, NAME_OPERAND));
}

/* Each kernel is a stub that calls its body. */
static bool is_stub(struct scl_instrumenter *checker, LLVMMetadataRef caller, const char *callee)
{
    return !LLVMDILocationGetInlinedAt(caller) && strcmp(callee, checker->lowering->generation->kernel) == 0;
}

/* What a library does is told at the line that called it, unless only the library's code leads there. */
static LLVMValueRef place_of(struct scl_instrumenter *checker, LLVMMetadataRef location)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef known = location ? scl_map_get(&checker->place_numbers, location) : number(checker, 0);
    if (known)
        return known;
    LLVMMetadataRef own = scl_debug_skip_artificial(location), caller = LLVMDILocationGetInlinedAt(location);
    if (own && own != location)
        return place_of(checker, own);
    caller = own ? scl_debug_skip_artificial(caller) : caller;
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    const char *function = function_of(unit, scope);
    function += scl_check_starts(function, SCL_KERNEL_BODY_PREFIX) ? strlen(SCL_KERNEL_BODY_PREFIX) : 0;
    LLVMValueRef outer =
        caller && !is_stub(checker, caller, function) ? place_of(checker, caller) : number(checker, SCL_CHECK_NONE);
    LLVMValueRef words[] = {
        add_text(checker, scl_debug_file_of(unit, scope)), add_text(checker, scl_debug_plain_name(unit, function)),
        number(checker, LLVMDILocationGetLine(location)), number(checker, LLVMDILocationGetColumn(location)), outer};
    known = add_row(checker, &checker->places, words, SCL_COUNT(words));
    scl_map_set(unit, &checker->place_numbers, location, known);
    return known;
}

/* An instruction that has no line takes that of the nearest one after it. */
static LLVMMetadataRef location_of(LLVMValueRef instruction)
{
    for (LLVMValueRef at = instruction; at; at = scl_inspect_next(at))
        if (LLVMInstructionGetDebugLoc(at) && LLVMDILocationGetLine(LLVMInstructionGetDebugLoc(at)))
            return LLVMInstructionGetDebugLoc(at);
    return LLVMInstructionGetDebugLoc(instruction);
}

LLVMValueRef scl_check_site(struct scl_instrumenter *checker, LLVMValueRef instruction, struct scl_check_site site)
{
    if (checker->screener) /* It names no place, and only tells barriers apart. */
        return number(checker, ++checker->screened_site_count);
    return ADD_ROW(checker, &checker->sites, place_of(checker, location_of(instruction)), number(checker, site.flags),
                   number(checker, site.bytes), number(checker, site.alignment ? site.alignment : 1),
                   number(checker, site.element_bytes ? site.element_bytes : 1), add_text(checker, site.what),
                   add_bytes(checker, site.is_data, site.bytes));
}

const char *scl_check_marked_name(struct scl_unit *unit, LLVMValueRef instruction)
{
    LLVMValueRef node = LLVMGetMetadata(instruction, scl_attribute_metadata(unit, SCL_NAME_METADATA));
    return scl_check_text_of(unit, node ? scl_check_operand_of(unit, node, 0) : NULL);
}

/* Clang names a function's variable FUNCTION.NAME, and adds a number where that is taken. */
static const char *global_name(struct scl_instrumenter *checker, LLVMValueRef global)
{
    const char *original = scl_map_get(&checker->lowering->variable_names, global);
    char *name = scl_unit_format(checker->unit, "%s", original ? original : scl_inspect_name(global)), *dot;
    while ((dot = strrchr(name, '.')) && dot[1 + strspn(dot + 1, "0123456789")] == '\0')
        *dot = '\0';
    const char *plain = scl_debug_plain_name(checker->unit, dot ? dot + 1 : name), *colon = strrchr(plain, ':');
    return colon ? colon + 1 : plain;
}

static struct scl_check_object describe_global(struct scl_instrumenter *checker, LLVMValueRef global)
{
    struct scl_lowering *lowering = checker->lowering;
    struct scl_check_object object = {.kind = LLVMIsGlobalConstant(global) ? SCL_OBJECT_CONSTANT : SCL_OBJECT_VARIABLE,
                                      .name = global_name(checker, global),
                                      .bytes = scl_inspect_bytes(checker->unit, LLVMGlobalGetValueType(global))};
    unsigned first_local = lowering->parameter_count - SCL_ITEM_ARGUMENTS - lowering->locals.count;
    for (unsigned i = 0; i < lowering->locals.count; i++)
        if (lowering->locals.items[i] == global) {
            object.kind = SCL_OBJECT_LOCAL;
            object.start = lowering->inputs[first_local + i].offset_bytes;
        }
    return object;
}

static struct scl_check_object describe(struct scl_instrumenter *checker, LLVMValueRef value)
{
    struct scl_lowering *lowering = checker->lowering;
    if (LLVMIsAAllocaInst(value))
        return (struct scl_check_object){SCL_OBJECT_PRIVATE, scl_check_marked_name(checker->unit, value),
                                         .bytes = scl_inspect_alloca_bytes(checker->unit, value)};
    if (LLVMIsAGlobalVariable(value))
        return describe_global(checker, value);
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < lowering->parameter_count - lowering->locals.count; i++)
        if (LLVMGetParam(lowering->item, i) == value)
            return (struct scl_check_object){SCL_OBJECT_ARGUMENT, "", .start = i - SCL_ITEM_ARGUMENTS};
    return (struct scl_check_object){SCL_OBJECT_UNUSED, .name = ""};
}

void scl_check_list_objects(struct scl_instrumenter *checker, unsigned register_count)
{
    const struct scl_values *values = &checker->finder.objects;
    checker->objects = SCL_NEW(checker->unit, struct scl_check_object, values->count + register_count);
    for (; checker->object_count < values->count; checker->object_count++) {
        checker->objects[checker->object_count] = describe(checker, values->items[checker->object_count]);
        checker->objects[checker->object_count].granule_bytes = SCL_MAX_ALIGNMENT;
    }
    checker->found.granule_bytes = SCL_MAX_ALIGNMENT;
    const char *kernel = scl_debug_plain_name(checker->unit, checker->lowering->generation->kernel);
    ADD_ROW(checker, &checker->places, add_text(checker, kernel), add_text(checker, kernel), number(checker, 0),
            number(checker, 0), number(checker, SCL_CHECK_NONE));
    /* So that no origin is 0. */
    scl_check_site(checker, scl_inspect_first(checker->lowering->item), (struct scl_check_site){0});
}

unsigned scl_check_add_register(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    checker->objects[checker->object_count] =
        (struct scl_check_object){SCL_OBJECT_PRIVATE, .name = scl_check_marked_name(checker->unit, mark)};
    return checker->object_count++;
}

static LLVMValueRef add_table(struct scl_instrumenter *checker, const char *name, const struct scl_table *table)
{
    return add_constant(checker, name, LLVMConstArray2(checker->word, table->words.items, table->words.count));
}

/* An optimiser may have dropped parameters, so each struct is taken for the next one of its size in the source. */
static struct scl_table list_pointers(struct scl_instrumenter *checker)
{
    enum { MOST_POINTERS = 64 };
    const struct scl_lowering *lowering = checker->lowering;
    struct scl_table table = {0};
    unsigned passed = 0;
    for (unsigned i = 0; i < lowering->parameter_count - SCL_ITEM_ARGUMENTS; i++) {
        struct scl_debug_pointer pointers[MOST_POINTERS];
        size_t count =
            lowering->inputs[i].kind == SCL_INPUT_STRUCT
                ? scl_debug_list_pointers(lowering->item, &passed, lowering->inputs[i].bytes, pointers, MOST_POINTERS)
                : 0;
        for (size_t p = 0; p < count; p++)
            ADD_ROW(checker, &table, add_bytes(checker, pointers[p].name, pointers[p].name_bytes), number(checker, i),
                    number(checker, pointers[p].offset_bytes));
    }
    return table;
}

void scl_check_export_tables(struct scl_instrumenter *checker)
{
    struct scl_table objects = {0}, pointers = list_pointers(checker), all = {0};
    const struct scl_check_object *found = &checker->found;
    for (unsigned i = 0; i < checker->object_count; i++) {
        const struct scl_check_object *object = &checker->objects[i];
        bool has_address = object->kind == SCL_OBJECT_CONSTANT || object->kind == SCL_OBJECT_VARIABLE;
        uint64_t granule = object->granule_bytes < found->granule_bytes ? object->granule_bytes : found->granule_bytes;
        ADD_ROW(checker, &objects, number(checker, object->kind), add_text(checker, object->name),
                has_address ? LLVMConstPtrToInt(checker->finder.objects.items[i], checker->word)
                            : number(checker, object->start),
                number(checker, object->bytes), number(checker, object->is_written | found->is_written),
                number(checker, granule), number(checker, object->is_read), number(checker, object->alignment));
    }
    ADD_ROW(checker, &all, add_table(checker, "places", &checker->places), add_table(checker, "sites", &checker->sites),
            add_table(checker, "objects", &objects), number(checker, checker->sites.count),
            number(checker, objects.count), number(checker, found->is_written), number(checker, found->granule_bytes),
            add_table(checker, "pointers", &pointers), number(checker, pointers.count),
            number(checker, checker->restricts_arguments), number(checker, checker->framed.count));
    add_table(checker, SCL_CHECKS_SYMBOL, &all);
}
