/* Carries unset bits and bounds through the calls of the program's own functions, where a kernel is too large for all
 * of those to be inlined.
 *
 * Such a function takes the item function's parameters before its own, and after them the address of a *frame*. That
 * has a slot for each of its own, and then one for the result.
 */
#include "compiler/check/instrumenter.h"

#include "compiler/ir/attribute.h"
#include "compiler/lower/lower.h"

/* The fields of a slot. Only a pointer uses the last three. */
enum { BITS, ORIGIN, START, BYTES, OBJECT, FIELD_COUNT };

static bool has_result(LLVMValueRef function)
{
    return LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) != LLVMVoidTypeKind;
}

/* It is also the number of the result's slot. */
static unsigned own_parameter_count(LLVMValueRef function)
{
    return LLVMCountParams(function) - SCL_ITEM_ARGUMENTS - 1;
}

static LLVMTypeRef frame_type(struct scl_instrumenter *checker, LLVMValueRef function)
{
    struct scl_unit *unit = checker->unit;
    unsigned count = own_parameter_count(function);
    LLVMTypeRef *slots = SCL_NEW(unit, LLVMTypeRef, count + 1), word = checker->word;
    for (unsigned i = 0; i < count + has_result(function); i++) {
        LLVMTypeRef type = i < count ? LLVMTypeOf(LLVMGetParam(function, SCL_ITEM_ARGUMENTS + i))
                                     : LLVMGetReturnType(LLVMGlobalGetValueType(function));
        LLVMTypeRef fields[] = {scl_check_bits_type(checker, type), word, word, word, scl_emit_int_type(unit, 32)};
        slots[i] = LLVMStructTypeInContext(unit->context, fields,
                                           LLVMGetTypeKind(type) == LLVMPointerTypeKind ? FIELD_COUNT : START, false);
    }
    return LLVMStructTypeInContext(unit->context, slots, count + has_result(function), false);
}

struct slot {
    LLVMTypeRef type;
    LLVMValueRef address;
};

static struct slot slot_in(struct scl_instrumenter *checker, LLVMValueRef function, LLVMValueRef frame, unsigned index)
{
    LLVMTypeRef type = frame_type(checker, function);
    return (struct slot){LLVMStructGetTypeAtIndex(type, index),
                         LLVMBuildStructGEP2(checker->builder, type, frame, index, "")};
}

/* Requires: the value's bounds have been asked for, since that moves the builder. */
static void fill(struct scl_instrumenter *checker, struct slot slot, LLVMValueRef value)
{
    struct scl_taint taint = scl_check_taint(checker, value);
    struct scl_bounds bounds = {0};
    if (scl_inspect_is(value, LLVMPointerTypeKind))
        bounds = scl_bounds_of(&checker->finder, value);
    LLVMValueRef fields[] = {taint.bits, taint.bits ? taint.origin : scl_emit_i64(checker->unit, SCL_NO_ORIGIN),
                             bounds.start, bounds.bytes, bounds.object};
    for (unsigned i = 0; i < LLVMCountStructElementTypes(slot.type); i++)
        LLVMBuildStore(checker->builder, fields[i] ? fields[i] : LLVMConstNull(LLVMStructGetTypeAtIndex(slot.type, i)),
                       LLVMBuildStructGEP2(checker->builder, slot.type, slot.address, i, ""));
}

static void take(struct scl_instrumenter *checker, struct slot slot, LLVMValueRef value)
{
    LLVMValueRef fields[FIELD_COUNT] = {0};
    for (unsigned i = 0; i < LLVMCountStructElementTypes(slot.type); i++)
        fields[i] = LLVMBuildLoad2(checker->builder, LLVMStructGetTypeAtIndex(slot.type, i),
                                   LLVMBuildStructGEP2(checker->builder, slot.type, slot.address, i, ""), "");
    scl_check_set_taint(checker, value, (struct scl_taint){fields[BITS], fields[ORIGIN]});
    if (fields[START])
        scl_bounds_give(&checker->finder, value, (struct scl_bounds){fields[START], fields[BYTES], fields[OBJECT]});
}

static void trace_operands(struct scl_instrumenter *checker, LLVMValueRef user, unsigned first, unsigned count)
{
    for (unsigned i = first; i < first + count; i++)
        if (scl_inspect_is(LLVMGetOperand(user, i), LLVMPointerTypeKind))
            scl_bounds_of(&checker->finder, LLVMGetOperand(user, i));
    LLVMPositionBuilderBefore(checker->builder, user);
}

bool scl_check_has_frame(const struct scl_instrumenter *checker, LLVMValueRef function)
{
    return function && scl_map_get(&checker->framed, function);
}

struct scl_values scl_check_add_frames(struct scl_instrumenter *checker)
{
    struct scl_unit *unit = checker->unit;
    struct scl_values functions = {0};
    struct scl_map seen = {0};
    for (unsigned i = 0; i <= functions.count; i++)
        SCL_EACH_INSTRUCTION (call, i ? functions.items[i - 1] : checker->lowering->item) {
            LLVMValueRef callee = scl_inspect_callee(call);
            if (callee && scl_check_is_programs(callee) && !LLVMIsDeclaration(callee) && !scl_map_get(&seen, callee)) {
                scl_map_set(unit, &seen, callee, callee);
                scl_values_add(unit, &functions, callee);
            }
        }
    functions = scl_lower_give_item_parameters(checker->lowering, functions, true);
    for (unsigned i = 0; i < functions.count; i++) {
        scl_attribute_remove(functions.items[i], SCL_ON_FUNCTION, "noinline");
        scl_map_set(unit, &checker->framed, functions.items[i], functions.items[i]);
    }
    return functions;
}

void scl_check_open_frames(struct scl_instrumenter *checker, struct scl_values instructions)
{
    LLVMValueRef function = checker->lowering->item;
    LLVMPositionBuilderBefore(checker->builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0; scl_check_has_frame(checker, function) && i < own_parameter_count(function); i++)
        take(checker, slot_in(checker, function, LLVMGetLastParam(function), i),
             LLVMGetParam(function, SCL_ITEM_ARGUMENTS + i));

    struct scl_map frames = {0};
    for (unsigned i = 0; i < instructions.count; i++) {
        LLVMValueRef call = instructions.items[i], callee = scl_inspect_callee(call);
        if (!scl_check_has_frame(checker, callee))
            continue;
        LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
        if (!scl_map_get(&frames, callee))
            scl_map_set(checker->unit, &frames, callee, scl_emit_variable(checker->unit, frame_type(checker, callee)));
        LLVMValueRef frame = scl_map_get(&frames, callee);
        LLVMSetOperand(call, LLVMCountParams(callee) - 1, frame);
        if (has_result(callee))
            take(checker, slot_in(checker, callee, frame, own_parameter_count(callee)), call);
    }
}

void scl_check_pass_arguments(struct scl_instrumenter *checker, LLVMValueRef call)
{
    LLVMValueRef callee = scl_inspect_callee(call), frame = LLVMGetOperand(call, LLVMCountParams(callee) - 1);
    trace_operands(checker, call, SCL_ITEM_ARGUMENTS, own_parameter_count(callee));
    for (unsigned i = 0; i < own_parameter_count(callee); i++)
        fill(checker, slot_in(checker, callee, frame, i), LLVMGetOperand(call, SCL_ITEM_ARGUMENTS + i));
}

void scl_check_pass_result(struct scl_instrumenter *checker, LLVMValueRef exit)
{
    LLVMValueRef function = scl_inspect_function(exit);
    if (!has_result(function))
        return;
    trace_operands(checker, exit, 0, 1);
    fill(checker, slot_in(checker, function, LLVMGetLastParam(function), own_parameter_count(function)),
         LLVMGetOperand(exit, 0));
}
