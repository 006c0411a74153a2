/* Answers what the work-item asks about its launch, from the item function's parameters or from the variant.
 *
 *     call i64 @__scl_local_id(i32 1)   =>   zext nneg i32 %local_id.1 to i64
 *     ptr addrspace(3) @tile            =>   ptr addrspace(3) %tile
 *
 * Requires: inlining is done, and callees are made if any of them asks.
 * Ensures: no local variable remains, and the item function ends only by returning.
 */
#include "compiler/lower/lower.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <stddef.h>

static const struct {
    enum scl_primitive primitive;
    enum scl_item_parameter parameter;
} queries[] = {
    {SCL_PRIMITIVE_GLOBAL_ID, SCL_ITEM_GLOBAL_ID},
    {SCL_PRIMITIVE_GLOBAL_SIZE, SCL_ITEM_GLOBAL_SIZE},
    {SCL_PRIMITIVE_GLOBAL_OFFSET, SCL_ITEM_GLOBAL_OFFSET},
    {SCL_PRIMITIVE_GROUP_ID, SCL_ITEM_GROUP_ID},
    {SCL_PRIMITIVE_GROUP_COUNT, SCL_ITEM_GROUP_COUNT},
    {SCL_PRIMITIVE_LOCAL_ID, SCL_ITEM_LOCAL_ID},
    {SCL_PRIMITIVE_LOCAL_SIZE, SCL_ITEM_LOCAL_SIZE},
    {SCL_PRIMITIVE_ENQUEUED_LOCAL_SIZE, SCL_ITEM_ENQUEUED_SIZE},
    {SCL_PRIMITIVE_LOCAL_LINEAR_ID, SCL_ITEM_LINEAR_ID},
    {SCL_PRIMITIVE_DIMENSIONS, SCL_ITEM_DIMENSIONS},
    {SCL_PRIMITIVE_WORKER, SCL_ITEM_WORKER},
};

bool scl_lower_is_query(LLVMValueRef call)
{
    for (size_t q = 0; q < SCL_COUNT(queries); q++)
        if (scl_primitive_is(call, queries[q].primitive))
            return true;
    return scl_primitive_is(call, SCL_PRIMITIVE_FAIL);
}

static LLVMValueRef parameter_as(struct scl_lowering *lowering, LLVMValueRef call, unsigned parameter)
{
    LLVMValueRef value = LLVMGetParam(scl_inspect_function(call), parameter);
    LLVMTypeRef type = LLVMTypeOf(call);
    return LLVMTypeOf(value) == type ? value : LLVMBuildZExt(lowering->unit->builder, value, type, "");
}

static LLVMValueRef answer(struct scl_lowering *lowering, LLVMValueRef call, unsigned parameter)
{
    LLVMBuilderRef builder = lowering->unit->builder;
    int64_t constant = 0;
    if (!LLVMGetNumArgOperands(call) || (scl_inspect_constant(LLVMGetOperand(call, 0), &constant) && constant < 3))
        return parameter_as(lowering, call, parameter + (constant > 0 ? (unsigned)constant : 0));
    /* An optimiser may have merged the calls for several dimensions. */
    LLVMValueRef dimension = LLVMGetOperand(call, 0), result = parameter_as(lowering, call, parameter);
    for (unsigned d = 1; d < 3; d++) {
        LLVMValueRef chosen = LLVMBuildICmp(builder, LLVMIntEQ, dimension, scl_emit_i32(lowering->unit, d), "");
        result = LLVMBuildSelect(builder, chosen, parameter_as(lowering, call, parameter + d), result, "");
    }
    return result;
}

static LLVMValueRef fault_address(struct scl_unit *unit, LLVMValueRef function)
{
    return scl_emit_offset(unit, LLVMGetParam(function, SCL_ITEM_WORKER),
                           scl_emit_i64(unit, offsetof(struct scl_worker, fault)));
}

/* A callee that fails returns, and so must all that called it. */
static void end_after_calls(struct scl_unit *unit, LLVMValueRef function, struct scl_map *failing)
{
    if (scl_map_get(failing, function))
        return;
    scl_map_set(unit, failing, function, function);
    struct scl_values calls = scl_inspect_users(unit, function);
    for (unsigned i = 0; i < calls.count; i++) {
        if (scl_inspect_callee(calls.items[i]) != function)
            continue;
        LLVMValueRef caller = scl_inspect_function(calls.items[i]);
        LLVMBasicBlockRef rest = scl_emit_split_before(unit, LLVMGetNextInstruction(calls.items[i]));
        LLVMBasicBlockRef end = scl_emit_block(unit, "failed");
        LLVMValueRef fault =
            scl_emit_load(unit, scl_emit_int_type(unit, 64), fault_address(unit, caller), sizeof(uint64_t));
        scl_emit_likely_branch(unit, LLVMBuildIsNull(unit->builder, fault, ""), rest, end);
        LLVMPositionBuilderAtEnd(unit->builder, end);
        LLVMBuildUnreachable(unit->builder);
        end_after_calls(unit, caller, failing);
    }
}

static void bind_failures(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_values calls = scl_primitive_calls(unit, SCL_PRIMITIVE_FAIL);
    struct scl_map failing = {0};
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef function = scl_inspect_function(calls.items[i]);
        LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
        scl_emit_store(unit, scl_emit_i64(unit, SCL_FAULT_TRAP), fault_address(unit, function), sizeof(uint64_t));
        LLVMInstructionEraseFromParent(calls.items[i]);
        end_after_calls(unit, function, &failing);
    }
    SCL_EACH_FUNCTION (function, unit->module)
        scl_lower_return_at_dead_ends(unit, function);
}

void scl_lower_return_at_dead_ends(struct scl_unit *unit, LLVMValueRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    SCL_EACH_BLOCK (block, function) {
        if (!LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
            continue;
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
        LLVMPositionBuilderAtEnd(unit->builder, block);
        LLVMBuildRet(unit->builder, LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : LLVMConstNull(result));
    }
}

static void fix_parameter(struct scl_lowering *lowering, LLVMValueRef function, unsigned parameter, uint64_t value)
{
    LLVMValueRef old = LLVMGetParam(function, parameter);
    LLVMTypeRef type = LLVMTypeOf(old);
    LLVMReplaceAllUsesWith(old, scl_inspect_is(old, LLVMPointerTypeKind)
                                    ? LLVMConstIntToPtr(scl_emit_i64(lowering->unit, (int64_t)value), type)
                                    : scl_emit_integer(type, (int64_t)value));
}

static void bind_sizes(struct scl_lowering *lowering, LLVMValueRef function)
{
    const struct scl_variant_key *variant = lowering->variant;
    for (unsigned d = 0; d < 3; d++) {
        uint32_t size = variant->flags & SCL_VARIANT_SINGLE_ITEMS ? 1 : variant->local_size[d];
        if (size) {
            fix_parameter(lowering, function, SCL_ITEM_LOCAL_SIZE + d, size);
            fix_parameter(lowering, function, SCL_ITEM_ENQUEUED_SIZE + d, size);
        }
        if (size == 1)
            fix_parameter(lowering, function, SCL_ITEM_LOCAL_ID + d, 0);
    }
}

static void bind_variant(struct scl_lowering *lowering)
{
    const struct scl_variant_key *variant = lowering->variant;
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        if (function == lowering->item || scl_lower_is_callee(function))
            bind_sizes(lowering, function);
    for (unsigned i = 0; i < variant->known_count; i++)
        if (!lowering->is_image[variant->known[i].index])
            fix_parameter(lowering, lowering->item, SCL_ITEM_ARGUMENTS + (unsigned)variant->known[i].index,
                          variant->known[i].value);
}

/* This step and later ones answer each call of a primitive with the item function's parameters, which would corrupt any
 * other function. */
static bool only_item_asks(struct scl_lowering *lowering)
{
    struct scl_values calls = scl_primitive_calls_with(lowering->unit, SCL_TRAIT_NEEDS_ITEM);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef caller = scl_inspect_function(calls.items[i]);
        if (caller != lowering->item && !(scl_lower_is_callee(caller) && scl_lower_is_query(calls.items[i])))
            return scl_unit_error(lowering->unit, "%s calls %s, but was not inlined into kernel %s",
                                  scl_inspect_name(caller), scl_inspect_call(calls.items[i], ""),
                                  lowering->generation->kernel);
    }
    return true;
}

bool scl_lower_bind_queries(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    if (!only_item_asks(lowering))
        return false;
    for (size_t q = 0; q < SCL_COUNT(queries); q++) {
        struct scl_values calls = scl_primitive_calls(unit, queries[q].primitive);
        for (unsigned i = 0; i < calls.count; i++) {
            LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
            scl_emit_replace(calls.items[i], answer(lowering, calls.items[i], queries[q].parameter));
        }
    }
    for (unsigned i = 0; i < lowering->locals.count; i++) {
        LLVMValueRef variable = lowering->locals.items[i];
        LLVMValueRef parameter = LLVMGetParam(lowering->item, lowering->parameter_count - lowering->locals.count + i);
        scl_ir_expand_constant_users(variable);
        LLVMReplaceAllUsesWith(variable, parameter);
        LLVMDeleteGlobal(variable);
    }
    bind_failures(lowering);
    bind_variant(lowering);
    return true;
}
