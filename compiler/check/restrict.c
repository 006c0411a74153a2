/* Finds the accesses that a function makes through its parameters, where `restrict` promises that they do not meet.
 *
 *     void f(int *restrict a, int *b) { ... }   =>   %call = @scl.mark.enter()
 *                                                    %a = @scl.mark.parameter(%a, %call, 0 | restricted), and so for b
 *                                                    ...
 *                                                    @scl.mark.leave(%call)
 *
 * The host hears of them only if two of the parameters may point into the same object.
 */
#include "compiler/check/probe.h"

#include "compiler/ir/attribute.h"

#include <string.h>

struct parameter {
    struct parameter *next;
    struct call *call;
    LLVMValueRef pointer; /* A freeze of it. */
    uint64_t name;        /* As in abi/checks.h. */
    bool is_used, is_written;
};

/* One inlined call. */
struct call {
    struct parameter *parameters;
    uint64_t number;
    LLVMValueRef may_overlap; /* An i1, or NULL if they cannot. */
};

/* What an operand is based on: a parameter of each call around it. That is NULL where it may be either of two. */
struct basis {
    struct basis *next;
    const struct call *call;
    const struct parameter *parameter;
};

static bool is_followed(LLVMValueRef function, unsigned index)
{
    return index <= SCL_PARAMETER_INDEX_MASK && scl_inspect_is(LLVMGetParam(function, index), LLVMPointerTypeKind) &&
           !scl_attribute_get(function, index + 1, "byval") && !scl_attribute_get(function, index + 1, "sret");
}

static bool is_kernel_body(LLVMValueRef function)
{
    return function && strstr(scl_inspect_name(function), SCL_KERNEL_BODY_PREFIX);
}

/* A kernel's stub leaves the promise to its body. */
static bool makes_promise(LLVMValueRef function)
{
    unsigned count = 0, restricted_count = 0;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        count += is_followed(function, i);
        restricted_count += is_followed(function, i) && scl_attribute_get(function, i + 1, "noalias");
    }
    if (count < 2 || !restricted_count)
        return false;
    SCL_EACH_INSTRUCTION (call, function)
        if (is_kernel_body(scl_inspect_callee(call)))
            return LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv;
    return true;
}

void scl_check_mark_parameters(struct scl_unit *unit, LLVMValueRef function)
{
    if (!makes_promise(function))
        return;
    bool is_kernel = is_kernel_body(function) || LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
    LLVMValueRef first = scl_inspect_first(function);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(unit->builder, first);
    LLVMValueRef call = scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_ENTER, scl_emit_int_type(unit, 64), NULL, 0);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (!is_followed(function, i))
            continue;
        LLVMValueRef pointer = LLVMGetParam(function, i);
        int64_t name = i | (scl_attribute_get(function, i + 1, "noalias") ? SCL_PARAMETER_IS_RESTRICTED : 0) |
                       (is_kernel ? SCL_PARAMETER_IS_KERNELS : 0);
        LLVMValueRef mark = scl_primitive_emit_form(
            unit, SCL_PRIMITIVE_MARK_PARAMETER, scl_unit_format(unit, "%d", scl_inspect_space(pointer)),
            LLVMTypeOf(pointer), (LLVMValueRef[]){pointer, call, scl_emit_i64(unit, name)}, 3);
        LLVMReplaceAllUsesWith(pointer, mark);
        LLVMSetOperand(mark, 0, pointer);
    }
    SCL_EACH_INSTRUCTION (exit, function)
        if (LLVMIsAReturnInst(exit)) {
            LLVMPositionBuilderBefore(unit->builder, exit);
            scl_primitive_emit(unit, SCL_PRIMITIVE_MARK_LEAVE, NULL, &call, 1);
        }
}

static void add_basis(struct scl_unit *unit, struct scl_map *bases, LLVMUseRef use, struct parameter *parameter)
{
    LLVMValueRef user = LLVMGetUser(use);
    parameter->is_used = true;
    parameter->is_written |= !LLVMIsALoadInst(user);
    struct basis *basis = scl_map_get(bases, use);
    while (basis && basis->call != parameter->call)
        basis = basis->next;
    if (basis) {
        basis->parameter = NULL;
        return;
    }
    basis = SCL_NEW(unit, struct basis, 1);
    *basis = (struct basis){scl_map_get(bases, use), parameter->call, parameter};
    scl_map_set(unit, bases, use, basis);
}

static void follow(struct scl_unit *unit, struct scl_map *bases, LLVMValueRef mark, struct parameter *parameter)
{
    struct scl_values pending = {0};
    struct scl_map seen = {0};
    scl_values_add(unit, &pending, mark);
    while (pending.count) {
        LLVMValueRef pointer = pending.items[--pending.count];
        if (scl_map_get(&seen, pointer))
            continue;
        scl_map_set(unit, &seen, pointer, pointer);
        SCL_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (scl_bounds_source(user) == pointer || LLVMIsAPHINode(user) || LLVMIsASelectInst(user) ||
                scl_primitive_is(user, SCL_PRIMITIVE_MARK_PARAMETER))
                scl_values_add(unit, &pending, user);
            else if (scl_inspect_address(user) == pointer || LLVMIsACallInst(user))
                add_basis(unit, bases, use, parameter);
        }
    }
}

struct scl_map scl_check_follow_parameters(struct scl_unit *unit)
{
    struct scl_map found = {0};
    struct scl_values marks = scl_primitive_calls(unit, SCL_PRIMITIVE_MARK_PARAMETER);
    struct parameter *parameters = SCL_NEW(unit, struct parameter, marks.count);
    for (unsigned i = 0; i < marks.count; i++) {
        LLVMValueRef enter = LLVMGetOperand(marks.items[i], 1);
        struct call *call = scl_map_get(&found, enter);
        if (!call) {
            call = SCL_NEW(unit, struct call, 1);
            call->number = i;
            scl_map_set(unit, &found, enter, call);
        }
        parameters[i] = (struct parameter){call->parameters, call, NULL,
                                           .name = LLVMConstIntGetZExtValue(LLVMGetOperand(marks.items[i], 2))};
        call->parameters = &parameters[i];
        follow(unit, &found, marks.items[i], &parameters[i]);
    }
    /* The freeze keeps track of a pointer that is itself a mark, and about to be replaced. */
    for (unsigned i = 0; i < marks.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, LLVMGetOperand(marks.items[i], 1));
        parameters[i].pointer = LLVMBuildFreeze(unit->builder, LLVMGetOperand(marks.items[i], 0), "");
    }
    for (unsigned i = 0; i < marks.count; i++)
        scl_emit_replace(marks.items[i], LLVMGetOperand(marks.items[i], 0));
    return found;
}

enum overlap { APART, IF_ARGUMENTS_OVERLAP, POSSIBLE };

static struct scl_values objects_of(struct scl_instrumenter *checker, const struct parameter *parameter)
{
    return scl_check_possible_objects(checker, scl_bounds_of(&checker->finder, parameter->pointer).object);
}

static bool is_buffer(const struct scl_instrumenter *checker, int64_t number)
{
    enum scl_space space = scl_inspect_space(checker->finder.objects.items[number]);
    return checker->objects[number].kind == SCL_OBJECT_ARGUMENT &&
           (space == SCL_SPACE_GLOBAL || space == SCL_SPACE_CONSTANT);
}

static enum overlap overlap_of(struct scl_instrumenter *checker, const struct parameter *a, const struct parameter *b)
{
    if (!((a->name | b->name) & SCL_PARAMETER_IS_RESTRICTED) || !a->is_used || !b->is_used ||
        !(a->is_written || b->is_written))
        return APART;
    struct scl_values firsts = objects_of(checker, a), seconds = objects_of(checker, b);
    enum overlap overlap = APART;
    for (unsigned i = 0; i < firsts.count; i++)
        for (unsigned j = 0; j < seconds.count; j++) {
            int64_t first, second;
            if (!scl_inspect_constant(firsts.items[i], &first) || !scl_inspect_constant(seconds.items[j], &second) ||
                first == second)
                return POSSIBLE;
            if (is_buffer(checker, first) && is_buffer(checker, second))
                overlap = IF_ARGUMENTS_OVERLAP;
        }
    return overlap;
}

/* A screen is not run if the arguments overlap. */
static LLVMValueRef may_overlap(struct scl_instrumenter *checker, const struct call *call, LLVMValueRef mark)
{
    unsigned overlaps = 0;
    for (const struct parameter *a = call->parameters; a; a = a->next)
        for (const struct parameter *b = a->next; b; b = b->next)
            overlaps |= 1U << overlap_of(checker, a, b);
    LLVMPositionBuilderBefore(checker->builder, mark);
    if (overlaps & 1U << POSSIBLE)
        return LLVMConstAllOnes(scl_emit_int_type(checker->unit, 1));
    checker->restricts_arguments |= (overlaps & 1U << IF_ARGUMENTS_OVERLAP) != 0;
    if (!(overlaps & 1U << IF_ARGUMENTS_OVERLAP) || checker->screener)
        return NULL;
    return LLVMBuildIsNotNull(checker->builder,
                              scl_check_get(checker, checker->item, offsetof(struct scl_check_item, arguments_overlap)),
                              "");
}

void scl_check_call_boundary(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    bool enters = scl_primitive_is(mark, SCL_PRIMITIVE_MARK_ENTER);
    struct call *call = scl_map_get(&checker->restricted, enters ? mark : LLVMGetOperand(mark, 0));
    if (call && enters)
        call->may_overlap = may_overlap(checker, call, mark);
    if (call && call->may_overlap)
        SCL_CHECK_CALL_IF(checker, call->may_overlap, NULL, SCL_HOST_CHECK_CALL,
                          scl_emit_i64(checker->unit, (int64_t)call->number), scl_emit_i64(checker->unit, enters));
}

void scl_check_restricted_access(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    for (const struct basis *basis = scl_map_get(&checker->restricted, access->use); basis; basis = basis->next) {
        if (!basis->parameter || !basis->call->may_overlap)
            continue;
        LLVMValueRef is_inside = scl_bounds_contain(checker->unit, access->bounds, access->pointer, access->bytes);
        SCL_CHECK_CALL_IF(checker, LLVMBuildAnd(checker->builder, basis->call->may_overlap, is_inside, ""), NULL,
                          SCL_HOST_CHECK_PARAMETER, scl_check_site(checker, access->instruction, access->site),
                          access->bounds.object, access->bounds.start, access->bounds.bytes, access->pointer,
                          access->bytes, scl_emit_i64(checker->unit, (int64_t)basis->call->number),
                          scl_emit_i64(checker->unit, (int64_t)basis->parameter->name));
    }
}
