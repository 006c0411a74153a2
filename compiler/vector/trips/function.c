/* Copies a slice into a function of its own, which can be widened. */
#include "compiler/vector/trips/slice.h"

#include "compiler/ir/emit.h"
#include "compiler/lower/lower.h"

struct copier {
    const struct scl_slice *slice;
    struct scl_map copies;
    struct scl_map variables; /* Of the results. */
    LLVMBasicBlockRef end;
};

LLVMValueRef scl_slice_advance(struct scl_unit *unit, const struct scl_recurrence *recurrence, LLVMValueRef start,
                               LLVMValueRef trips)
{
    bool is_pointer = scl_inspect_is(start, LLVMPointerTypeKind);
    LLVMTypeRef type = is_pointer ? scl_emit_int_type(unit, 64) : LLVMTypeOf(start);
    LLVMValueRef distance = LLVMBuildMul(unit->builder, LLVMBuildIntCast2(unit->builder, trips, type, true, ""),
                                         scl_emit_integer(type, recurrence->step), "");
    if (is_pointer)
        return scl_emit_offset(unit, start, distance);
    /* The distance alone could wrap where the sum does not. */
    bool cannot_wrap = LLVMGetNSW(recurrence->next) && LLVMGetIntTypeWidth(type) >= 32 &&
                       recurrence->step > INT16_MIN && recurrence->step < INT16_MAX;
    return (cannot_wrap ? LLVMBuildNSWAdd : LLVMBuildAdd)(unit->builder, start, distance, "");
}

static LLVMValueRef copy_of(const struct copier *copier, LLVMValueRef value)
{
    LLVMValueRef copy = scl_map_get(&copier->copies, value);
    return copy ? copy : LLVMValueIsBasicBlock(value) ? LLVMBasicBlockAsValue(copier->end) : value;
}

static LLVMValueRef copy_instruction(const struct copier *copier, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = copier->slice->unit->builder;
    if (!LLVMIsAPHINode(instruction)) {
        LLVMValueRef copy = LLVMInstructionClone(instruction);
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(copy); i++)
            LLVMSetOperand(copy, i, copy_of(copier, LLVMGetOperand(copy, i)));
        scl_emit_insert(copier->slice->unit, copy);
        return copy;
    }
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
    for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
        LLVMValueRef value = copy_of(copier, LLVMGetIncomingValue(instruction, i));
        LLVMBasicBlockRef from =
            LLVMValueAsBasicBlock(copy_of(copier, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(instruction, i))));
        LLVMAddIncoming(phi, &value, &from, 1);
    }
    return phi;
}

static void copy_block(struct copier *copier, unsigned b)
{
    const struct scl_slice *slice = copier->slice;
    struct scl_unit *unit = slice->unit;
    LLVMBasicBlockRef block = slice->cfg->blocks[b].ref;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    LLVMPositionBuilderAtEnd(unit->builder, LLVMValueAsBasicBlock(copy_of(copier, LLVMBasicBlockAsValue(block))));
    SCL_EACH_IN_BLOCK (member, block)
        if (member != branch && scl_map_get(&slice->members, member) && !scl_map_get(&copier->copies, member))
            scl_map_set(unit, &copier->copies, member, copy_instruction(copier, member));
    SCL_EACH_IN_BLOCK (result, block)
        if (scl_map_get(&copier->variables, result))
            LLVMBuildStore(unit->builder, copy_of(copier, result), scl_map_get(&copier->variables, result));
    if (b < slice->end - 1 && scl_map_get(&slice->members, branch))
        copy_instruction(copier, branch);
    else
        LLVMBuildBr(unit->builder, copier->end);
}

static LLVMValueRef declare(struct scl_lowering *lowering, const struct scl_slice *slice)
{
    struct scl_unit *unit = lowering->unit;
    LLVMTypeRef *results = SCL_NEW(unit, LLVMTypeRef, slice->results.count);
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, 1 + slice->inputs.count + slice->recurrence_count);
    unsigned count = 0;
    types[count++] = scl_emit_int_type(unit, 32);
    for (unsigned i = 0; i < slice->inputs.count; i++)
        types[count++] = LLVMTypeOf(slice->inputs.items[i]);
    for (unsigned r = 0; r < slice->recurrence_count; r++)
        types[count++] = LLVMTypeOf(slice->recurrences[r].phi);
    for (unsigned i = 0; i < slice->results.count; i++)
        results[i] = LLVMTypeOf(slice->results.items[i]);
    return scl_lower_add_callee(lowering, "scl.slice",
                                LLVMStructTypeInContext(unit->context, results, slice->results.count, false), types,
                                count);
}

LLVMValueRef scl_slice_add_function(struct scl_lowering *lowering, const struct scl_slice *slice, bool chunks_are_full)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef function = declare(lowering, slice), trip = LLVMGetParam(function, SCL_ITEM_LANE);
    LLVMValueRef parameter = LLVMGetParam(function, SCL_ITEM_ARGUMENTS);
    LLVMValueRef happens = chunks_are_full ? scl_emit_integer(scl_emit_int_type(unit, 1), true)
                                           : LLVMBuildICmp(builder, LLVMIntSLE, trip, parameter, "");
    struct copier copier = {.slice = slice, .end = scl_emit_block(unit, "end")};
    for (unsigned i = 0; i < slice->inputs.count; i++)
        scl_map_set(unit, &copier.copies, slice->inputs.items[i], parameter = LLVMGetNextParam(parameter));
    for (const struct scl_recurrence *r = slice->recurrences; r < slice->recurrences + slice->recurrence_count; r++) {
        parameter = LLVMGetNextParam(parameter);
        scl_map_set(unit, &copier.copies, r->phi, r->step ? scl_slice_advance(unit, r, parameter, trip) : parameter);
    }
    for (unsigned i = 0; i < slice->results.count; i++)
        scl_map_set(unit, &copier.variables, slice->results.items[i],
                    scl_emit_variable(unit, LLVMTypeOf(slice->results.items[i])));
    for (unsigned b = slice->end; b-- > slice->header;)
        if (slice->has_block[b - slice->header])
            scl_map_set(unit, &copier.copies, LLVMBasicBlockAsValue(slice->cfg->blocks[b].ref),
                        LLVMBasicBlockAsValue(scl_emit_block(unit, "trip")));
    LLVMBuildCondBr(builder, happens, LLVMGetNextBasicBlock(LLVMGetInsertBlock(builder)), copier.end);
    for (unsigned b = slice->header; b < slice->end; b++)
        if (slice->has_block[b - slice->header])
            copy_block(&copier, b);

    LLVMPositionBuilderAtEnd(builder, copier.end);
    LLVMValueRef results = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < slice->results.count; i++)
        results = LLVMBuildInsertValue(
            builder, results, scl_emit_read(unit, scl_map_get(&copier.variables, slice->results.items[i])), i, "");
    LLVMBuildRet(builder, results);
    return function;
}
