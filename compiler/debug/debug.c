/* Carries a program's debug information through to code that gdb can follow.
 *
 * Requires: nothing has been optimised.
 * Ensures: every variable stays in memory, every line has code, and a script can find the work-item's ids.
 */
#include "compiler/debug/debug.h"

#include "compiler/bridge/debug.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#define KERNEL_BODY_PREFIX "cl." SCL_KERNEL_BODY_PREFIX

/* Inlining turns a return into nothing, which would leave a function's last line without code to stop at. */
static void anchor_returns(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_BLOCK (block, function) {
        if (!LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            continue;
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(block));
        LLVMValueRef anchor = scl_emit_variable(unit, scl_emit_int_type(unit, 32));
        /* The checker's pipeline would remove a plain store. */
        LLVMSetVolatile(LLVMBuildStore(unit->builder, scl_emit_i32(unit, 0), anchor), true);
    }
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
}

/* The function that this one only passes its arguments on to, or NULL. */
static LLVMValueRef wrapped_by(LLVMValueRef function)
{
    LLVMValueRef wrapped = NULL;
    SCL_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = scl_inspect_callee(instruction);
        if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))
            return NULL;
        if (!callee || LLVMGetIntrinsicID(callee) || scl_inspect_call(instruction, "scl.mark."))
            continue;
        if (wrapped || LLVMIsDeclaration(callee))
            return NULL;
        wrapped = callee;
    }
    return wrapped && (!LLVMGetSubprogram(function) || scl_debug_are_namesakes(function, wrapped)) ? wrapped : NULL;
}

/* Puts all of a function on one line of a file that does not exist, which is enough to stop in it. */
static void invent_description(struct scl_unit *unit, LLVMValueRef function, bool is_cxx)
{
    static const char path[] = "<no source>";
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(unit->module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, path, strlen(path), "", 0);
    scl_debug_begin_unit(unit->module, builder, file, is_cxx);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(builder, file, "", 0, "", 0, file, 1, type, false, true, 1, LLVMDIFlagZero, false);
    LLVMSetSubprogram(function, scope);
    SCL_EACH_INSTRUCTION (instruction, function)
        LLVMInstructionSetDebugLoc(instruction, LLVMDIBuilderCreateDebugLocation(unit->context, 1, 0, scope, NULL));
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

/* Clang, the translator to SPIR-V and our reader of that may each have wrapped it. */
static void expose_body(struct scl_lowering *lowering)
{
    LLVMValueRef body = lowering->kernel;
    for (LLVMValueRef inner; (inner = wrapped_by(body)); body = inner)
        scl_debug_strip(body);
    const char *name = lowering->generation->kernel, *plain = scl_debug_plain_name(lowering->unit, name);
    bool is_described = LLVMGetSubprogram(body);
    if (!is_described)
        invent_description(lowering->unit, body, plain != name);
    if (!is_described || plain != name)
        scl_debug_rename(body, plain);
}

bool scl_debug_prepare(struct scl_lowering *lowering)
{
    LLVMModuleRef module = lowering->unit->module;
    scl_debug_forget_spaces(module);
    scl_debug_make_vectors_plain(module);
    expose_body(lowering);
    SCL_EACH_FUNCTION (function, module)
        if (LLVMIsDeclaration(function))
            scl_debug_strip(function); /* The library is about to define it. */
        else if (strncmp(scl_inspect_name(function), KERNEL_BODY_PREFIX, strlen(KERNEL_BODY_PREFIX)) == 0)
            scl_debug_forget_linkage_name(function);
    SCL_EACH_GLOBAL (global, module)
        if (scl_inspect_space(global) == SCL_SPACE_LOCAL)
            scl_debug_localise(global);
    scl_debug_drop_lost_globals(module);
    SCL_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) || !LLVMGetSubprogram(function))
            continue;
        scl_debug_pin_variables(function);
        anchor_returns(lowering->unit, function);
    }
    return true;
}

/* The copy of a struct argument has line 0 in its callee, where gdb would stop before the arguments are in place. */
static void drop_empty_lines(LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = scl_inspect_callee(instruction);
        if (LLVMGetDebugLocLine(instruction) == 0 && (!callee || LLVMIsDeclaration(callee)))
            LLVMInstructionSetDebugLoc(instruction, NULL);
    }
}

static LLVMValueRef word_of(struct scl_lowering *lowering, unsigned parameter)
{
    return LLVMBuildZExtOrBitCast(lowering->unit->builder, LLVMGetParam(lowering->item, parameter),
                                  scl_emit_int_type(lowering->unit, 64), "");
}

static LLVMValueRef worker_field(struct scl_lowering *lowering, size_t offset_bytes)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef worker = LLVMGetParam(lowering->item, SCL_ITEM_WORKER);
    return scl_emit_load(unit, scl_emit_int_type(unit, 64),
                         scl_emit_offset(unit, worker, scl_emit_i64(unit, (int64_t)offset_bytes)), sizeof(uint64_t));
}

static const enum scl_item_parameter triples[] = {SCL_ITEM_GLOBAL_ID,     SCL_ITEM_LOCAL_ID,      SCL_ITEM_GROUP_ID,
                                                  SCL_ITEM_LOCAL_SIZE,    SCL_ITEM_ENQUEUED_SIZE, SCL_ITEM_GLOBAL_SIZE,
                                                  SCL_ITEM_GLOBAL_OFFSET, SCL_ITEM_GROUP_COUNT};

/* The words of the record that follow those. */
enum { ARENA = SCL_COUNT(triples) * 3, ARENA_BYTES, SUB_GROUP_ID, SUB_GROUP_LOCAL_ID, SUB_GROUP_SIZE, WORDS };

static const struct scl_debug_field fields[] = {
    {"global_id", 0, .is_triple = true, .is_for_libraries = true},
    {"local_id", 3, .is_triple = true, .is_for_libraries = true},
    {"group_id", 6, .is_triple = true, .is_for_libraries = true},
    {"local_size", 9, .is_triple = true},
    {"global_size", 15, .is_triple = true},
    {"global_offset", 18, .is_triple = true},
    {"num_groups", 21, .is_triple = true},
    {"sub_group_id", .word = SUB_GROUP_ID},
    {"sub_group_local_id", .word = SUB_GROUP_LOCAL_ID},
    {"sub_group_size", .word = SUB_GROUP_SIZE},
};

/* A group's last sub-group may be short. */
static void place_in_sub_group(struct scl_lowering *lowering, LLVMValueRef *words)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef linear = word_of(lowering, SCL_ITEM_LINEAR_ID), items = scl_emit_i64(unit, 1);
    LLVMValueRef full = scl_emit_i64(unit, MAX(lowering->variant->sub_group_size, 1));
    for (unsigned d = 0; d < 3; d++)
        items = LLVMBuildMul(builder, items, word_of(lowering, SCL_ITEM_LOCAL_SIZE + d), "");
    words[SUB_GROUP_ID] = LLVMBuildUDiv(builder, linear, full, "");
    words[SUB_GROUP_LOCAL_ID] = LLVMBuildURem(builder, linear, full, "");
    LLVMValueRef left = LLVMBuildSub(builder, items, LLVMBuildMul(builder, words[SUB_GROUP_ID], full, ""), "");
    words[SUB_GROUP_SIZE] = scl_emit_binary(unit, "llvm.umin", full, left);
}

/* tools/gdb/softcl_gdb/work_items.py reads the record from the address of global_id. */
static LLVMValueRef emit_record(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef words[WORDS];
    for (unsigned i = 0; i < ARENA; i++)
        words[i] = word_of(lowering, triples[i / 3] + i % 3);
    words[ARENA] = worker_field(lowering, offsetof(struct scl_worker, private_arena));
    words[ARENA_BYTES] = worker_field(lowering, offsetof(struct scl_worker, private_bytes));
    place_in_sub_group(lowering, words);

    LLVMValueRef record = scl_emit_variable(unit, LLVMArrayType2(scl_emit_int_type(unit, 64), WORDS));
    for (unsigned i = 0; i < WORDS; i++)
        scl_emit_store(unit, words[i],
                       scl_emit_offset(unit, record, scl_emit_i64(unit, (int64_t)(i * sizeof(uint64_t)))),
                       sizeof(uint64_t));
    return record;
}

/* The builder is where the work-item starts. */
static void announce_turns(struct scl_unit *unit, LLVMValueRef record)
{
    scl_primitive_emit(unit, SCL_HOST_BEGIN_TURN, NULL, &record, 1);
    struct scl_values waits = scl_primitive_calls_with(unit, SCL_TRAIT_NEEDS_FIBERS);
    for (unsigned i = 0; i < waits.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(waits.items[i]));
        LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(waits.items[i]));
        scl_primitive_emit(unit, SCL_HOST_BEGIN_TURN, NULL, &record, 1);
    }
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
}

bool scl_debug_expose_item(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, scl_inspect_first(lowering->item));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMValueRef record = emit_record(lowering);
    announce_turns(unit, record);
    scl_debug_add_fields(record, fields, SCL_COUNT(fields));

    /* Its description has the demangled name, so gdb can find the API's name only as a symbol. */
    const char *name = lowering->generation->kernel;
    if (scl_debug_plain_name(unit, name) != name)
        LLVMSetValueName2(lowering->item, name, strlen(name));
    scl_attribute_remove(lowering->item, SCL_ON_FUNCTION, "alwaysinline");
    scl_attribute_add(unit, lowering->item, SCL_ON_FUNCTION, "noinline", 0);
    SCL_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        drop_empty_lines(function);
        scl_debug_adopt_inlined(function);
        LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
    }
    return true;
}

const char *scl_debug_file_of(struct scl_unit *unit, LLVMMetadataRef scope)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0, folder_length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    const char *folder = length && name[0] != '/' ? LLVMDIFileGetDirectory(file, &folder_length) : "";
    if (folder_length == 1 && folder[0] == '.')
        folder_length = 0;
    return scl_unit_format(unit, "%.*s%s%.*s", (int)folder_length, folder, folder_length ? "/" : "", (int)length, name);
}

LLVMMetadataRef scl_debug_location_near(LLVMValueRef instruction)
{
    for (LLVMValueRef before = instruction, after = instruction; before || after;) {
        if (before && LLVMGetDebugLocLine(before))
            return LLVMInstructionGetDebugLoc(before);
        if (after && LLVMGetDebugLocLine(after))
            return LLVMInstructionGetDebugLoc(after);
        before = before ? LLVMGetPreviousInstruction(before) : NULL;
        after = after ? LLVMGetNextInstruction(after) : NULL;
    }
    return NULL;
}
