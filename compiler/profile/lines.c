/* Carries source lines through the pipeline, without changing the code that comes out.
 *
 * Debug information would not survive our passes, and some of it sways LLVM's. So it is all stripped, as from any other
 * variant. Each instruction keeps just a location whose line is its place plus one, in a scope that belongs to no
 * function. Only at the end do functions get the descriptions that make the code generator write a table.
 */
#include "compiler/profile/profile.h"

#include "abi/lines.h"
#include "compiler/bridge/line_table.h"
#include "compiler/debug/debug.h"
#include "compiler/ir/inspect.h"

#include <llvm-c/DebugInfo.h>

struct numbering {
    struct scl_lowering *lowering;
    struct scl_map files;  /* From a name, made unique as metadata, to its struct file. */
    struct scl_map scopes; /* Likewise from a scope. */
    uint32_t place_count;
};

struct file {
    uint32_t number;
    struct scl_map places; /* From a line plus one to a place plus one. */
};

bool scl_profile_has_lines(struct scl_lowering *lowering)
{
    uint32_t flags = lowering->variant->flags;
    return flags & SCL_VARIANT_LINES && !(flags & (SCL_VARIANT_DEBUG | SCL_VARIANT_CHECKED | SCL_VARIANT_EXPLAINED));
}

static void *as_key(uintptr_t number)
{
    return (void *)number; // NOLINT(performance-no-int-to-ptr)
}

static struct file *file_of(struct numbering *numbering, LLVMMetadataRef scope)
{
    struct scl_unit *unit = numbering->lowering->unit;
    struct file *file = scope ? scl_map_get(&numbering->scopes, scope) : NULL;
    if (file)
        return file;
    const char *name = scope ? scl_debug_file_of(unit, scope) : "";
    LLVMMetadataRef key = LLVMMDStringInContext2(unit->context, name, strlen(name));
    file = scl_map_get(&numbering->files, key);
    if (!file) {
        file = SCL_NEW(unit, struct file, 1);
        file->number = (uint32_t)numbering->files.count;
        scl_map_set(unit, &numbering->files, key, file);
        scl_record_add_text(numbering->lowering->generation->lines, SCL_TAG_LINE_FILE, name);
    }
    if (scope)
        scl_map_set(unit, &numbering->scopes, scope, file);
    return file;
}

/* Returns the place plus one. */
static void *number_line(struct numbering *numbering, LLVMMetadataRef scope, unsigned line)
{
    struct file *file = file_of(numbering, scope);
    void *key = as_key((uintptr_t)line + 1), *number = scl_map_get(&file->places, key);
    if (number)
        return number;
    const struct scl_line_place place = {file->number, line};
    scl_record_add(numbering->lowering->generation->lines, SCL_TAG_LINE_PLACE, &place, sizeof place);
    number = as_key(++numbering->place_count);
    scl_map_set(numbering->lowering->unit, &file->places, key, number);
    return number;
}

/* Describes `function`, or with NULL no function at all. */
static LLVMMetadataRef add_scope(struct scl_unit *unit, LLVMValueRef function)
{
    LLVMMetadataRef scope = scl_line_table_add_scope(unit->module);
    if (function)
        LLVMSetSubprogram(function, scope);
    return scope;
}

static void locate(struct scl_unit *unit, LLVMValueRef instruction, unsigned number, LLVMMetadataRef scope)
{
    LLVMInstructionSetDebugLoc(instruction, LLVMDIBuilderCreateDebugLocation(unit->context, number, 0, scope, NULL));
}

/* Requires: the kernel has just been selected.
 * Ensures: the module has no debug information but those locations, and the result lists the places. */
bool scl_profile_number_lines(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct numbering numbering = {.lowering = lowering};
    struct scl_map numbers = {0};
    LLVMMetadataRef kernel = LLVMGetSubprogram(lowering->kernel);
    number_line(&numbering, kernel, kernel ? LLVMDISubprogramGetLine(kernel) : 0);
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
            if (location && LLVMDILocationGetLine(location))
                scl_map_set(unit, &numbers, instruction,
                            number_line(&numbering, LLVMDILocationGetScope(location), LLVMDILocationGetLine(location)));
        }
    LLVMStripModuleDebugInfo(unit->module);
    LLVMMetadataRef scope = add_scope(unit, NULL);
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (scl_map_get(&numbers, instruction))
                locate(unit, instruction, (unsigned)(uintptr_t)scl_map_get(&numbers, instruction), scope);
    return true;
}

uint32_t scl_profile_place_of(LLVMValueRef instruction)
{
    LLVMMetadataRef location = scl_debug_location_near(instruction);
    return location ? LLVMDILocationGetLine(location) - 1 : 0;
}

void scl_profile_remark(struct scl_lowering *lowering, LLVMValueRef instruction, const char *text)
{
    if (!scl_profile_has_lines(lowering))
        return;
    scl_record_add_number(lowering->generation->lines, SCL_TAG_LINE_REMARK, scl_profile_place_of(instruction));
    scl_record_add_text(lowering->generation->lines, SCL_TAG_NAME, text);
}

/* An instruction that was merged or moved has lost its line. It takes that of a user in its block, or else that of the
 * instruction before it. */
static void spread_in_block(struct scl_unit *unit, LLVMBasicBlockRef block, LLVMMetadataRef scope)
{
    unsigned number = 1;
    for (LLVMValueRef user = LLVMGetLastInstruction(block); user; user = LLVMGetPreviousInstruction(user)) {
        if (!LLVMGetDebugLocLine(user) || LLVMIsAPHINode(user))
            continue;
        number = LLVMGetDebugLocLine(user);
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(user, (unsigned)i));
            if (operand && LLVMGetInstructionParent(operand) == block && !LLVMGetDebugLocLine(operand))
                locate(unit, operand, number, scope);
        }
    }
    SCL_EACH_IN_BLOCK (instruction, block) {
        if (LLVMGetDebugLocLine(instruction) && !LLVMIsAPHINode(instruction))
            number = LLVMGetDebugLocLine(instruction);
        locate(unit, instruction, number, scope);
    }
}

/* Requires: the code is final.
 * Ensures: each function is described, each instruction has a place, and each call of SLEEF has a remark. */
bool scl_profile_spread_lines(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_FUNCTION (function, unit->module) {
        LLVMMetadataRef scope = LLVMIsDeclaration(function) ? NULL : add_scope(unit, function);
        SCL_EACH_BLOCK (block, function)
            spread_in_block(unit, block, scope);
    }
    struct scl_values calls = scl_inspect_calls(unit, "Sleef_");
    for (unsigned i = 0; i < calls.count; i++)
        scl_profile_remark(lowering, calls.items[i], "math library: the function is a call, and is not inlined");
    return true;
}

static void add_row(void *rows, int64_t offset_bytes, unsigned line)
{
    const struct scl_line_row row = {(int32_t)offset_bytes, line - 1};
    scl_record_append(rows, (struct scl_bytes){(const char *)&row, sizeof row});
}

LLVMMemoryBufferRef scl_profile_emit(struct scl_lowering *lowering, LLVMCodeGenFileType type)
{
    LLVMMemoryBufferRef object = scl_line_table_emit(lowering->machine, lowering->unit->module, type);
    if (type != LLVMObjectFile)
        return object;
    struct scl_record rows = {0}, *lines = lowering->generation->lines;
    scl_line_table_read(object, SCL_ENTRY_SYMBOL, add_row, &rows);
    lines->failed |= rows.failed;
    scl_record_add(lines, SCL_TAG_LINE_ROWS, rows.data, rows.size);
    free(rows.data);
    return object;
}
