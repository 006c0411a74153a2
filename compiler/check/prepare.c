/* Marks what later steps would forget: where each variable begins its life unset, its name, inner arrays, and a
 * copy's fields. Then chooses the inlining that comes before instrumenting.
 *
 *     call void @llvm.lifetime.start(ptr %x)   =>   store (call i32 @scl.mark.unset_0(), !scl.name !{"x"}), ptr %x
 *
 * The program's own functions are inlined, unless the kernel would grow too large. So are the built-ins that
 * builtins.def says should be.
 */
#include "compiler/check/probe.h"

#include "compiler/bridge/debug.h"
#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/flatten.h"
#include "compiler/lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

bool scl_check_starts(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool scl_check_is_programs(LLVMValueRef function)
{
    return scl_check_starts(scl_inspect_name(function), "cl.");
}

LLVMValueRef scl_check_digest(struct scl_unit *unit, LLVMValueRef digest, LLVMValueRef value)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(value), word = scl_emit_int_type(unit, 64);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (!scl_inspect_is_scalar(type)) {
        for (unsigned i = 0; i < scl_inspect_member_count(type); i++)
            digest = scl_check_digest(unit, digest,
                                      kind == LLVMVectorTypeKind
                                          ? LLVMBuildExtractElement(builder, value, scl_emit_i32(unit, i), "")
                                          : LLVMBuildExtractValue(builder, value, i, ""));
        return digest;
    }
    if (kind == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(builder, value, word, "");
    else if (kind != LLVMIntegerTypeKind)
        value =
            LLVMBuildBitCast(builder, value, scl_emit_int_type(unit, 8 * (unsigned)scl_inspect_bytes(unit, type)), "");
    /* The poison that pads a vector of three is as good as any one value. */
    value = LLVMIsUndef(value) ? LLVMConstNull(word) : LLVMBuildIntCast2(builder, value, word, false, "");
    value = LLVMBuildFreeze(builder, value, "");
    return digest ? LLVMBuildAdd(builder, LLVMBuildMul(builder, digest, scl_emit_i64(unit, 0x3779b97f4a7c15), ""),
                                 value, "")
                  : value;
}

void scl_check_name_mark(struct scl_unit *unit, LLVMValueRef mark, const char *name)
{
    LLVMValueRef text = LLVMMDStringInContext(unit->context, name, (unsigned)strlen(name));
    LLVMSetMetadata(mark, scl_attribute_metadata(unit, SCL_NAME_METADATA),
                    LLVMMDNodeInContext(unit->context, &text, 1));
}

static void name_variables_at(struct scl_unit *unit, LLVMValueRef instruction)
{
    enum { NAME_OPERAND = 1, MOST_OPERANDS = 16 };
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record; record = LLVMGetNextDbgRecord(record)) {
        if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
            continue;
        LLVMValueRef variable = LLVMIsAAllocaInst(LLVMDbgVariableRecordGetValue(record, 0)), operands[MOST_OPERANDS];
        LLVMValueRef description = LLVMMetadataAsValue(unit->context, LLVMDbgVariableRecordGetVariable(record));
        if (!variable || LLVMGetMDNodeNumOperands(description) > MOST_OPERANDS)
            continue;
        LLVMGetMDNodeOperands(description, operands);
        if (operands[NAME_OPERAND])
            LLVMSetMetadata(variable, scl_attribute_metadata(unit, SCL_NAME_METADATA),
                            LLVMMDNodeInContext(unit->context, &operands[NAME_OPERAND], 1));
    }
}

void scl_check_name_variables(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (instruction, function)
        name_variables_at(unit, instruction);
}

/* What may come to live in a register must be marked by a store. `numbers` gives each type a function of its own. */
static void mark_unset(struct scl_unit *unit, struct scl_map *numbers, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind) {
        scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_FORGET, NULL, &variable, 1);
        return;
    }
    if (!scl_map_get(numbers, type))
        scl_map_set(unit, numbers, type, scl_unit_format(unit, "%zu", numbers->count));
    LLVMValueRef mark =
        scl_primitive_emit_form(unit, SCL_PRIMITIVE_MARK_UNSET, scl_map_get(numbers, type), type, NULL, 0);
    unsigned name = scl_attribute_metadata(unit, SCL_NAME_METADATA);
    LLVMSetMetadata(mark, name, LLVMGetMetadata(variable, name));
    scl_emit_store(unit, mark, variable, LLVMGetAlignment(variable));
}

/* Whether a pointer into a variable may be kept somewhere, and so outlive it. */
static bool escapes(LLVMValueRef pointer)
{
    SCL_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), callee = scl_inspect_callee(user);
        if (scl_bounds_source(user) == pointer ? escapes(user)
            : LLVMIsAStoreInst(user)           ? LLVMGetOperand(user, 0) == pointer
            : callee                           ? scl_check_is_programs(callee)
                                               : !LLVMIsALoadInst(user))
            return true;
    }
    return false;
}

/* A variable is unset once its life has ended: where a marker says so, or else when its function returns. */
static void mark_end(struct scl_unit *unit, struct scl_map *numbers, LLVMValueRef variable, struct scl_values exits)
{
    struct scl_values ends = {0};
    SCL_EACH_USE (use, variable)
        if (scl_inspect_call(LLVMGetUser(use), "llvm.lifetime.end"))
            scl_values_add(unit, &ends, LLVMGetUser(use));
    if (!ends.count && LLVMGetInstructionParent(variable) == LLVMGetEntryBasicBlock(scl_inspect_function(variable)))
        ends = exits;
    for (unsigned i = 0; i < ends.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, ends.items[i]);
        mark_unset(unit, numbers, variable);
    }
}

static void mark_function(struct scl_lowering *lowering, struct scl_map *numbers, LLVMValueRef function)
{
    struct scl_unit *unit = lowering->unit;
    scl_check_name_variables(unit, function);
    scl_check_find_components(unit, function);
    scl_check_mark_arrays(unit, function);
    scl_probes_prepare(lowering, function);
    if (lowering->variant->flags & SCL_VARIANT_ZEROED)
        return;
    struct scl_values variables = scl_inspect_variables(unit, function), exits = {0};
    SCL_EACH_INSTRUCTION (call, function) {
        if (scl_inspect_call(call, "llvm.memcpy."))
            LLVMSetMetadata(call, scl_attribute_metadata(unit, SCL_FIELDS_METADATA),
                            LLVMGetMetadata(call, scl_attribute_metadata(unit, "tbaa.struct")));
        if (scl_inspect_call(call, "llvm.lifetime.start") && LLVMIsAAllocaInst(LLVMGetOperand(call, 0))) {
            LLVMPositionBuilderBefore(unit->builder, call);
            mark_unset(unit, numbers, LLVMGetOperand(call, 0));
        }
        if (LLVMIsAReturnInst(call))
            scl_values_add(unit, &exits, call);
    }
    for (unsigned i = 0; i < variables.count; i++) {
        if (escapes(variables.items[i]))
            mark_end(unit, numbers, variables.items[i], exits);
        LLVMValueRef after = variables.items[i];
        while (LLVMIsAAllocaInst(after))
            after = LLVMGetNextInstruction(after);
        LLVMPositionBuilderBefore(unit->builder, after);
        mark_unset(unit, numbers, variables.items[i]);
    }
}

/* Requires: the module is as the front end left it.   Ensures: the program's functions hold the marks. */
bool scl_check_mark_variables(struct scl_lowering *lowering)
{
    if (lowering->variant->flags & SCL_VARIANT_SCREEN) /* It names no line. */
        LLVMStripModuleDebugInfo(lowering->unit->module);
    struct scl_map numbers = {0};
    SCL_EACH_GLOBAL (global, lowering->unit->module)
        scl_ir_expand_constant_users(global);
    scl_check_align_casts(lowering->unit);
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        if (LLVMIsDeclaration(function))
            scl_debug_strip(function); /* So that a built-in's code takes the line of its call. */
        else if (scl_check_is_programs(function))
            mark_function(lowering, &numbers, function);
    return true;
}

static void mark_asynchronous_copy(struct scl_unit *unit, LLVMValueRef call, const struct scl_signature_type *target)
{
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    LLVMValueRef arguments[] = {LLVMGetOperand(call, last), NULL,
                                scl_emit_i64(unit, target->width == 3 ? scl_scalar_bits(target->scalar) / 8 : 0)};
    LLVMPositionBuilderBefore(unit->builder, call);
    for (unsigned i = 0; i <= last; i++)
        arguments[1] = scl_check_digest(unit, arguments[1], LLVMGetOperand(call, i));
    LLVMSetOperand(call, last, scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_COPY, LLVMTypeOf(call), arguments, 3));
    LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(call));
    scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_COPIED, NULL, NULL, 0);
}

/* The library's vloada_half and vstorea_half rely on less than their callers must promise. */
static void require_alignment(struct scl_unit *unit, LLVMValueRef function)
{
    SCL_EACH_INSTRUCTION (access, function)
        if (scl_inspect_address(access) && !LLVMIsAAllocaInst(scl_inspect_address(access)))
            LLVMSetAlignment(access, (unsigned)scl_inspect_bytes(unit, scl_inspect_accessed_type(access)));
}

struct inliner {
    struct scl_map builtins, seen;
    struct scl_map calls; /* The functions that are not to be inlined. */
};

/* All that a built-in calls is inlined with it. */
static void inline_with_callees(struct scl_unit *unit, struct inliner *inliner, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || scl_map_get(&inliner->seen, function))
        return;
    scl_map_set(unit, &inliner->seen, function, function);
    if (!scl_check_is_programs(function) || !scl_map_get(&inliner->calls, function))
        scl_attribute_add(unit, function, SCL_ON_FUNCTION, "alwaysinline", 0);
    SCL_EACH_INSTRUCTION (call, function) {
        const struct scl_checked_builtin *builtin =
            scl_check_is_programs(function) ? scl_check_builtin(unit, &inliner->builtins, call) : NULL;
        bool copies = builtin && builtin->treatment == SCL_TREAT_ASYNCHRONOUS_COPY;
        if (copies)
            mark_asynchronous_copy(unit, call, &builtin->signature.parameters[0]);
        if (builtin && builtin->treatment == SCL_TREAT_INLINE && builtin->traits & SCL_CALL_NEEDS_SUB_GROUP) {
            LLVMPositionBuilderBefore(unit->builder, call);
            scl_check_name_mark(unit, scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_SUB_GROUP, NULL, NULL, 0),
                                builtin->name);
        }
        if (builtin && builtin->traits & SCL_CALL_IS_ALIGNED)
            require_alignment(unit, scl_inspect_callee(call));
        if (scl_inspect_callee(call) && (!builtin || copies || builtin->treatment == SCL_TREAT_INLINE))
            inline_with_callees(unit, inliner, scl_inspect_callee(call));
    }
}

/* Requires: the item function exists.   Ensures: what must be inlined before instrumenting is marked so. */
bool scl_check_choose_inlining(struct scl_lowering *lowering)
{
    /* A screen gives up at a call, but most of its code folds away. */
    uint64_t most_instructions = lowering->variant->flags & SCL_VARIANT_SCREEN ? 500000 : 60000;
    struct inliner inliner = {.calls = scl_lower_choose_calls(lowering, most_instructions)};
    inline_with_callees(lowering->unit, &inliner, lowering->kernel);
    scl_flatten_deep_calls(lowering->unit);
    return true;
}
