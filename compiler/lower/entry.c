/* Builds the entry point of abi/kernel.h, which unpacks the launch and calls the group function for each group.
 *
 * Requires: `group` is set.
 * Ensures: it is the only external function.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"

#include <stddef.h>

enum { ARGUMENTS, LAUNCH, WORKER, FIRST_GROUP, GROUP_COUNT, ENTRY_PARAMETERS };

static LLVMValueRef load_at(struct scl_unit *unit, LLVMTypeRef type, LLVMValueRef base, uint64_t offset_bytes)
{
    LLVMValueRef address = scl_emit_offset(unit, base, scl_emit_i64(unit, (int64_t)offset_bytes));
    return scl_emit_load(unit, type, address, SCL_ARGUMENT_ALIGNMENT);
}

static void load_launch(struct scl_lowering *lowering, LLVMValueRef launch, LLVMValueRef *parameters)
{
    static const struct {
        enum scl_item_parameter first;
        unsigned count;
        size_t offset_bytes;
    } fields[] = {
        {SCL_ITEM_ENQUEUED_SIZE, 3, offsetof(struct scl_launch, local_size)},
        {SCL_ITEM_GLOBAL_SIZE, 3, offsetof(struct scl_launch, global_size)},
        {SCL_ITEM_GLOBAL_OFFSET, 3, offsetof(struct scl_launch, global_offset)},
        {SCL_ITEM_GROUP_COUNT, 3, offsetof(struct scl_launch, group_count)},
        {SCL_ITEM_DIMENSIONS, 1, offsetof(struct scl_launch, dimensions)},
    };
    struct scl_unit *unit = lowering->unit;
    for (size_t f = 0; f < SCL_COUNT(fields); f++)
        for (unsigned d = 0, at = fields[f].first; d < fields[f].count; d++, at++) {
            LLVMValueRef value =
                load_at(unit, scl_emit_int_type(unit, 64), launch, fields[f].offset_bytes + d * sizeof(uint64_t));
            parameters[at] = LLVMBuildTruncOrBitCast(unit->builder, value, lowering->types[at], "");
        }
}

static LLVMValueRef load_input(struct scl_lowering *lowering, unsigned parameter, LLVMValueRef arguments,
                               LLVMValueRef local_arena)
{
    struct scl_unit *unit = lowering->unit;
    const struct scl_input *input = &lowering->inputs[parameter - SCL_ITEM_ARGUMENTS];
    LLVMValueRef offset = scl_emit_i64(unit, (int64_t)input->offset_bytes);
    switch (input->kind) {
    case SCL_INPUT_STRUCT: {
        LLVMValueRef copy = scl_emit_variable(unit, scl_emit_bytes_type(unit, input->bytes));
        LLVMSetAlignment(copy, input->alignment);
        LLVMBuildMemCpy(unit->builder, copy, input->alignment, scl_emit_offset(unit, arguments, offset),
                        SCL_ARGUMENT_ALIGNMENT, scl_emit_i64(unit, (int64_t)input->bytes));
        return copy;
    }
    case SCL_INPUT_LOCAL_ARGUMENT:
        offset = LLVMBuildAdd(unit->builder, load_at(unit, LLVMTypeOf(offset), arguments, input->offset_bytes),
                              scl_emit_i64(unit, (int64_t)lowering->code.local_bytes), "");
        __attribute__((fallthrough));
    case SCL_INPUT_LOCAL_VARIABLE:
        if (lowering->interleaves_columns)
            offset = LLVMBuildMul(unit->builder, offset, scl_emit_i64(unit, SCL_JOINED_COLUMNS), "");
        return scl_emit_offset(unit, local_arena, offset);
    default:
        return load_at(unit, lowering->types[parameter], arguments, input->offset_bytes);
    }
}

static void load_inputs(struct scl_lowering *lowering, const LLVMValueRef *entry, LLVMValueRef *parameters)
{
    struct scl_unit *unit = lowering->unit;
    parameters[SCL_ITEM_WORKER] = entry[WORKER];
    parameters[SCL_ITEM_PRIVATE_ARENA] = load_at(unit, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), entry[WORKER],
                                                 offsetof(struct scl_worker, private_arena));
    LLVMValueRef local_arena = load_at(unit, scl_emit_pointer_type(unit, SCL_SPACE_LOCAL), entry[WORKER],
                                       offsetof(struct scl_worker, local_arena));
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < lowering->parameter_count; i++)
        parameters[i] = load_input(lowering, i, entry[ARGUMENTS], local_arena);
}

/* Sets the parameters that depend on the group's id in one dimension. */
static void place_group(struct scl_lowering *lowering, LLVMValueRef *parameters, unsigned d, LLVMValueRef id)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef full = LLVMBuildZExtOrBitCast(builder, parameters[SCL_ITEM_ENQUEUED_SIZE + d], LLVMTypeOf(id), "");
    LLVMValueRef start = LLVMBuildNUWMul(builder, id, full, "");
    LLVMValueRef left = LLVMBuildNUWSub(builder, parameters[SCL_ITEM_GLOBAL_SIZE + d], start, "");
    parameters[SCL_ITEM_GROUP_ID + d] = id;
    parameters[SCL_ITEM_GLOBAL_ID + d] = LLVMBuildNUWAdd(builder, start, parameters[SCL_ITEM_GLOBAL_OFFSET + d], "");
    parameters[SCL_ITEM_LOCAL_SIZE + d] = LLVMBuildTruncOrBitCast(
        builder, scl_emit_binary(unit, "llvm.umin", full, left), scl_emit_int_type(unit, 32), "");
    parameters[SCL_ITEM_LOCAL_ID + d] = scl_emit_i32(unit, 0);
}

static void zero_local_memory(struct scl_unit *unit, LLVMValueRef worker)
{
    LLVMValueRef arena =
        load_at(unit, scl_emit_pointer_type(unit, SCL_SPACE_LOCAL), worker, offsetof(struct scl_worker, local_arena));
    LLVMValueRef bytes = load_at(unit, scl_emit_int_type(unit, 64), worker, offsetof(struct scl_worker, local_bytes));
    LLVMBuildMemSet(unit->builder, arena, LLVMConstNull(scl_emit_int_type(unit, 8)), bytes, SCL_MAX_ALIGNMENT);
}

/* The ids count like an odometer, so that only the first group's cost divisions. */
static void emit_group_loop(struct scl_lowering *lowering, const LLVMValueRef *entry, LLVMValueRef *parameters)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    const LLVMValueRef *counts = parameters + SCL_ITEM_GROUP_COUNT;
    LLVMTypeRef type = LLVMTypeOf(counts[0]);
    LLVMValueRef rest = entry[FIRST_GROUP], first[3], ids[3];
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef count = LLVMBuildZExtOrBitCast(builder, counts[d], LLVMTypeOf(rest), "");
        first[d] = LLVMBuildTruncOrBitCast(builder, d < 2 ? LLVMBuildURem(builder, rest, count, "") : rest, type, "");
        rest = LLVMBuildUDiv(builder, rest, count, "");
    }
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    struct scl_emit_loop loop = scl_emit_loop_begin(unit, scl_emit_i64(unit, 0));
    for (unsigned d = 0; d < 3; d++)
        ids[d] = LLVMBuildPhi(builder, type, "");
    for (unsigned d = 0; d < 3; d++)
        place_group(lowering, parameters, d, ids[d]);
    parameters[SCL_ITEM_LINEAR_ID] = parameters[SCL_ITEM_LANE] = scl_emit_i32(unit, 0);
    LLVMValueRef number = scl_emit_offset(unit, entry[WORKER], scl_emit_i64(unit, offsetof(struct scl_worker, group)));
    LLVMSetVolatile(
        scl_emit_store(unit, LLVMBuildAdd(builder, entry[FIRST_GROUP], loop.counter, ""), number, sizeof(uint64_t)),
        true);
    if (lowering->variant->flags & SCL_VARIANT_ZEROED)
        zero_local_memory(unit, entry[WORKER]);
    scl_emit_call(unit, lowering->group, parameters);

    LLVMValueRef carry = scl_emit_integer(type, 1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef next = LLVMBuildAdd(builder, ids[d], carry, "");
        LLVMValueRef wraps = LLVMBuildICmp(builder, LLVMIntEQ, next, counts[d], "");
        next = LLVMBuildSelect(builder, wraps, LLVMConstNull(type), next, "");
        carry = LLVMBuildZExt(builder, wraps, type, "");
        LLVMAddIncoming(ids[d], (LLVMValueRef[]){first[d], next}, (LLVMBasicBlockRef[]){before, loop.header}, 2);
    }
    LLVMValueRef limit = entry[GROUP_COUNT];
    if (lowering->code.may_wait) {
        LLVMValueRef stops =
            load_at(unit, LLVMTypeOf(limit), entry[WORKER], offsetof(struct scl_worker, stops_after_group));
        limit = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, stops, ""), limit, scl_emit_i64(unit, 0), "");
    }
    scl_emit_loop_end(unit, loop, 1, limit);
}

bool scl_lower_make_entry(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    LLVMTypeRef pointer = scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), i64 = scl_emit_int_type(unit, 64);
    LLVMTypeRef types[ENTRY_PARAMETERS] = {pointer, pointer, pointer, i64, i64};
    LLVMValueRef function = scl_emit_function(
        unit, SCL_ENTRY_SYMBOL, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, ENTRY_PARAMETERS, false));
    LLVMSetLinkage(function, LLVMExternalLinkage);
    LLVMSetLinkage(lowering->group, LLVMInternalLinkage);
    scl_attribute_add(unit, function, SCL_ON_FUNCTION, "nounwind", 0);
    /* Without a frame pointer LLVM may fail to align the stack, and the vectors that it spills then straddle cache
     * lines. */
    if (lowering->variant->engine == SCL_ENGINE_VECTOR)
        LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");

    LLVMValueRef entry[ENTRY_PARAMETERS], *parameters = SCL_NEW(unit, LLVMValueRef, lowering->parameter_count);
    LLVMGetParams(function, entry);
    load_launch(lowering, entry[LAUNCH], parameters);
    load_inputs(lowering, entry, parameters);
    emit_group_loop(lowering, entry, parameters);
    LLVMBuildRetVoid(unit->builder);
    return true;
}
