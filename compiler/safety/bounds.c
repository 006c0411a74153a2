/* Traces pointers back to their objects. */
#include "compiler/safety/bounds.h"

#include "abi/image.h"
#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

#include <stddef.h>

static void settle_offset(struct scl_unit *unit, LLVMValueRef gep)
{
    LLVMGEPSetNoWrapFlags(gep, 0);
    LLVMPositionBuilderBefore(unit->builder, gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(gep, i)))
            LLVMSetOperand(gep, i, LLVMBuildFreeze(unit->builder, LLVMGetOperand(gep, i), ""));
}

void scl_bounds_settle(struct scl_lowering *lowering, LLVMValueRef function)
{
    SCL_EACH_GLOBAL (global, lowering->unit->module)
        scl_ir_expand_constant_users(global);
    SCL_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAGetElementPtrInst(instruction))
            settle_offset(lowering->unit, instruction);
        else if (LLVMIsABinaryOperator(instruction))
            scl_ir_drop_assumptions(instruction);
    }
}

static struct scl_bounds *remember(struct scl_bounds_finder *finder, const void *key, struct scl_bounds bounds)
{
    struct scl_bounds *kept = SCL_NEW(finder->lowering->unit, struct scl_bounds, 1);
    *kept = bounds;
    scl_map_set(finder->lowering->unit, &finder->known, key, kept);
    return kept;
}

static LLVMValueRef address_of(struct scl_unit *unit, LLVMValueRef pointer)
{
    return LLVMBuildPtrToInt(unit->builder, pointer, scl_emit_int_type(unit, 64), "");
}

static struct scl_bounds *add_object(struct scl_bounds_finder *finder, LLVMValueRef pointer, LLVMValueRef bytes)
{
    struct scl_unit *unit = finder->lowering->unit;
    struct scl_bounds bounds = {address_of(unit, pointer), bytes, scl_emit_i32(unit, finder->objects.count)};
    scl_values_add(unit, &finder->objects, pointer);
    return remember(finder, pointer, bounds);
}

static LLVMValueRef load_span(struct scl_lowering *lowering, unsigned argument, size_t field_bytes)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef table = scl_emit_offset(unit, LLVMGetParam(lowering->item, SCL_ITEM_WORKER),
                                         scl_emit_i64(unit, offsetof(struct scl_worker, spans)));
    table = scl_emit_load(unit, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), table, sizeof(uint64_t));
    LLVMValueRef offset = scl_emit_i64(unit, (int64_t)(argument * sizeof(struct scl_span) + field_bytes));
    return scl_emit_load(unit, scl_emit_int_type(unit, 64), scl_emit_offset(unit, table, offset), sizeof(uint64_t));
}

static void add_input(struct scl_bounds_finder *finder, unsigned index)
{
    struct scl_lowering *lowering = finder->lowering;
    struct scl_unit *unit = lowering->unit;
    const struct scl_input *input = &lowering->inputs[index];
    LLVMValueRef parameter = LLVMGetParam(lowering->item, SCL_ITEM_ARGUMENTS + index);
    if (input->kind == SCL_INPUT_STRUCT || input->kind == SCL_INPUT_LOCAL_VARIABLE) {
        add_object(finder, parameter, scl_emit_i64(unit, (int64_t)input->bytes));
    } else if (lowering->is_image[index]) {
        /* The view is no object, so that only the library, which is handed its address, can reach it. */
        remember(finder, parameter,
                 (struct scl_bounds){address_of(unit, parameter),
                                     scl_emit_i64(unit, sizeof(struct scl_image_view[SCL_MAX_MIP_LEVELS])),
                                     scl_emit_i32(unit, -1)});
        LLVMValueRef texels =
            LLVMBuildIntToPtr(unit->builder, load_span(lowering, index, offsetof(struct scl_span, start)),
                              scl_emit_pointer_type(unit, SCL_SPACE_GLOBAL), "");
        add_object(finder, texels, load_span(lowering, index, offsetof(struct scl_span, bytes)));
    } else if (scl_inspect_is(parameter, LLVMPointerTypeKind) && scl_inspect_space(parameter) != SCL_SPACE_PRIVATE) {
        struct scl_bounds *bounds =
            add_object(finder, parameter, load_span(lowering, index, offsetof(struct scl_span, bytes)));
        /* A pointer to shared virtual memory may start inside its object. */
        if (input->kind == SCL_INPUT_VALUE)
            bounds->start = load_span(lowering, index, offsetof(struct scl_span, start));
    }
}

/* Whether a pointer into a variable may come back by a way that bounds do not travel. */
static bool escapes(struct scl_unit *unit, LLVMValueRef variable)
{
    struct scl_values pending = {0};
    scl_values_add(unit, &pending, variable);
    while (pending.count) {
        LLVMValueRef pointer = pending.items[--pending.count];
        SCL_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
                scl_primitive_is(user, SCL_PRIMITIVE_MARK_VECTOR) || scl_primitive_is(user, SCL_PRIMITIVE_MARK_ARRAY))
                scl_values_add(unit, &pending, user);
            else if (LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) == pointer
                                            : !LLVMIsALoadInst(user) && !scl_inspect_call(user, "llvm.mem") &&
                                                  !scl_inspect_call(user, "llvm.lifetime.") &&
                                                  !scl_primitive_is(user, SCL_PRIMITIVE_MARK_FORGET))
                return true;
        }
    }
    return false;
}

void scl_bounds_give(struct scl_bounds_finder *finder, LLVMValueRef pointer, struct scl_bounds bounds)
{
    remember(finder, pointer, bounds);
}

/* Leaves the builder at the end of a new entry block, which holds the variables. */
static void begin_function(struct scl_bounds_finder *finder, LLVMValueRef function, unsigned input_count)
{
    struct scl_unit *unit = finder->lowering->unit;
    struct scl_values variables = scl_inspect_variables(unit, function);
    LLVMBasicBlockRef body = scl_emit_split_before(unit, scl_inspect_first(function));
    for (unsigned i = 0; i < variables.count; i++) {
        if (!escapes(unit, variables.items[i]))
            scl_map_set(unit, &finder->unexposed, variables.items[i], variables.items[i]);
        LLVMInstructionRemoveFromParent(variables.items[i]);
        LLVMInsertIntoBuilder(unit->builder, variables.items[i]);
    }
    LLVMPositionBuilderBefore(unit->builder, LLVMBuildBr(unit->builder, body));
    for (unsigned i = 0; i < input_count; i++)
        add_input(finder, i);
    for (unsigned i = 0; i < variables.count; i++)
        add_object(finder, variables.items[i],
                   scl_emit_i64(unit, (int64_t)scl_inspect_alloca_bytes(unit, variables.items[i])));
}

void scl_bounds_add_function(struct scl_bounds_finder *finder, LLVMValueRef function)
{
    begin_function(finder, function, 0);
}

struct scl_bounds_finder scl_bounds_begin(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_bounds_finder finder = {.lowering = lowering};
    begin_function(&finder, lowering->item, lowering->parameter_count - SCL_ITEM_ARGUMENTS);
    SCL_EACH_GLOBAL (global, unit->module)
        add_object(&finder, global,
                   scl_emit_i64(unit, (int64_t)scl_inspect_bytes(unit, LLVMGlobalGetValueType(global))));
    LLVMValueRef worker = LLVMGetParam(lowering->item, SCL_ITEM_WORKER);
    remember(&finder, worker,
             (struct scl_bounds){address_of(unit, worker), scl_emit_i64(unit, sizeof(struct scl_worker)),
                                 scl_emit_i32(unit, -1)});
    return finder;
}

static struct scl_bounds choose(struct scl_unit *unit, LLVMValueRef condition, struct scl_bounds a, struct scl_bounds b)
{
    return (struct scl_bounds){LLVMBuildSelect(unit->builder, condition, a.start, b.start, ""),
                               LLVMBuildSelect(unit->builder, condition, a.bytes, b.bytes, ""),
                               LLVMBuildSelect(unit->builder, condition, a.object, b.object, "")};
}

static struct scl_bounds no_bounds(const struct scl_unit *unit)
{
    return (struct scl_bounds){scl_emit_i64(unit, 0), scl_emit_i64(unit, 0), scl_emit_i32(unit, -1)};
}

static bool is_known_in(LLVMValueRef function, LLVMValueRef object)
{
    return LLVMIsAArgument(object)      ? LLVMGetParamParent(object) == function
           : LLVMIsAInstruction(object) ? scl_inspect_function(object) == function
                                        : true;
}

static struct scl_bounds look_up(struct scl_bounds_finder *finder, LLVMValueRef pointer)
{
    struct scl_unit *unit = finder->lowering->unit;
    enum scl_space space = scl_inspect_space(pointer);
    struct scl_bounds found = no_bounds(unit);
    LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(pointer));
    if (finder->look_elsewhere)
        found = finder->look_elsewhere(finder->context, pointer);
    struct scl_bounds elsewhere = found;
    /* The second round lets an object that holds the address win over one that ends there. */
    for (int64_t needed_bytes = 0; needed_bytes < 2; needed_bytes++)
        for (unsigned i = 0; i < finder->objects.count; i++) {
            LLVMValueRef object = finder->objects.items[i];
            if (scl_map_get(&finder->unexposed, object) ||
                (finder->look_elsewhere && scl_inspect_space(object) != SCL_SPACE_PRIVATE))
                continue;
            if (!is_known_in(scl_inspect_function(pointer), object))
                continue;
            if (scl_inspect_space(object) != space &&
                (space != SCL_SPACE_GENERIC || scl_inspect_space(object) == SCL_SPACE_CONSTANT))
                continue;
            const struct scl_bounds *bounds = scl_map_get(&finder->known, object);
            found = choose(unit, scl_bounds_contain(unit, *bounds, pointer, scl_emit_i64(unit, needed_bytes)), *bounds,
                           found);
        }
    if (!finder->look_elsewhere || !LLVMIsALoadInst(pointer))
        return found;
    LLVMValueRef is_within = scl_bounds_contain(unit, elsewhere, pointer, scl_emit_i64(unit, 0));
    LLVMValueRef is_none = LLVMBuildIsNull(unit->builder, elsewhere.bytes, "");
    return choose(unit, LLVMBuildOr(unit->builder, is_within, is_none, ""), found, elsewhere);
}

void scl_bounds_add_incoming(struct scl_bounds phis, struct scl_bounds incoming, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phis.start, &incoming.start, &from, 1);
    LLVMAddIncoming(phis.bytes, &incoming.bytes, &from, 1);
    if (phis.object)
        LLVMAddIncoming(phis.object, &incoming.object, &from, 1);
}

static struct scl_bounds of_phi(struct scl_bounds_finder *finder, LLVMValueRef phi)
{
    struct scl_unit *unit = finder->lowering->unit;
    LLVMPositionBuilderBefore(unit->builder, phi);
    struct scl_bounds merged = no_bounds(unit);
    merged.start = LLVMBuildPhi(unit->builder, LLVMTypeOf(merged.start), "");
    merged.bytes = LLVMBuildPhi(unit->builder, LLVMTypeOf(merged.bytes), "");
    merged.object = LLVMBuildPhi(unit->builder, LLVMTypeOf(merged.object), "");
    remember(finder, phi, merged);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        scl_bounds_add_incoming(merged, scl_bounds_of(finder, LLVMGetIncomingValue(phi, i)),
                                LLVMGetIncomingBlock(phi, i));
    return merged;
}

static struct scl_bounds narrow(struct scl_bounds_finder *finder, LLVMValueRef mark)
{
    struct scl_unit *unit = finder->lowering->unit;
    LLVMValueRef array = LLVMGetOperand(mark, 0);
    struct scl_bounds whole = scl_bounds_of(finder, array);
    LLVMPositionBuilderBefore(unit->builder, mark);
    struct scl_bounds member = {address_of(unit, array), LLVMGetOperand(mark, 1), whole.object};
    member = choose(unit, scl_bounds_contain(unit, whole, array, member.bytes), member, whole);
    member.object = whole.object;
    return *remember(finder, mark, member);
}

LLVMValueRef scl_bounds_source(LLVMValueRef pointer)
{
    LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : scl_inspect_opcode(pointer);
    bool derives = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze ||
                   scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_VECTOR) ||
                   scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_ARRAY);
    return derives ? LLVMGetOperand(pointer, 0) : NULL;
}

struct scl_bounds scl_bounds_of(struct scl_bounds_finder *finder, LLVMValueRef pointer)
{
    struct scl_unit *unit = finder->lowering->unit;
    const struct scl_bounds *known = scl_map_get(&finder->known, pointer);
    if (known)
        return *known;
    LLVMOpcode opcode = scl_inspect_opcode(pointer);
    if (scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_VECTOR))
        return narrow(finder, pointer);
    if (scl_bounds_source(pointer))
        return scl_bounds_of(finder, scl_bounds_source(pointer));
    if (!LLVMIsAInstruction(pointer))
        return no_bounds(unit);
    if (opcode == LLVMPHI)
        return of_phi(finder, pointer);
    if (opcode != LLVMSelect)
        return *remember(finder, pointer, look_up(finder, pointer));
    struct scl_bounds a = scl_bounds_of(finder, LLVMGetOperand(pointer, 1));
    struct scl_bounds b = scl_bounds_of(finder, LLVMGetOperand(pointer, 2));
    LLVMPositionBuilderBefore(unit->builder, pointer);
    return *remember(finder, pointer, choose(unit, LLVMGetOperand(pointer, 0), a, b));
}

LLVMValueRef scl_bounds_contain(struct scl_unit *unit, struct scl_bounds bounds, LLVMValueRef pointer,
                                LLVMValueRef bytes)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef offset = LLVMBuildSub(builder, address_of(unit, pointer), bounds.start, "");
    LLVMValueRef room =
        scl_emit_binary(unit, "llvm.usub.sat", LLVMBuildAdd(builder, bounds.bytes, scl_emit_i64(unit, 1), ""), bytes);
    return LLVMBuildICmp(builder, LLVMIntULT, offset, room, "");
}
