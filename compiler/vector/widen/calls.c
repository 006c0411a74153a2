/* Emits the calls of functions that are not inlined, and the widened functions themselves.
 *
 * A widened function serves the whole gang. It takes the gang function's ids, then the bits of a mask for each vector
 * if its pattern has one, and then the forms of its own parameters. It returns an array with a value for each vector.
 */
#include "compiler/vector/widen/widener.h"

#include "compiler/lower/lower.h"

struct scl_widened_callee {
    const struct scl_body *body;
    LLVMValueRef function;
    struct scl_widened_callee *next;
};

/* The members of a form that travel for a parameter of this shape. */
struct passed {
    bool wide, base, extended, guard;
};

static struct passed passed_members(const struct scl_body *callee, LLVMValueRef parameter)
{
    struct scl_shape shape = scl_analysis_shape(&callee->analysis, parameter);
    bool is_narrow = scl_inspect_is(parameter, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(LLVMTypeOf(parameter)) < 64;
    return (struct passed){.wide = shape.kind != SCL_SHAPE_AFFINE,
                           .base = shape.kind != SCL_SHAPE_VARYING,
                           .extended = shape.stride && shape.extends && is_narrow,
                           .guard = shape.kind == SCL_SHAPE_SPECULATIVE};
}

static struct scl_values list_arguments(struct scl_widener *widener, LLVMValueRef call, const struct scl_body *callee)
{
    struct scl_unit *unit = widener->unit;
    struct scl_values list = {0};
    for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS; i++)
        scl_values_add(unit, &list, widener->parameters[i]);
    for (unsigned vector = 0; callee->takes_mask && vector < widener->interleave; vector++)
        scl_values_add(unit, &list, scl_widen_mask_bits(widener, widener->mask.vectors[vector]));
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(callee->function); i++) {
        LLVMValueRef parameter = LLVMGetParam(callee->function, i), value = LLVMGetOperand(call, i);
        struct passed passed = passed_members(callee, parameter);
        for (unsigned vector = 0; vector < scl_body_copies(callee, parameter); vector++) {
            struct scl_form form = scl_widen_form(widener, value, vector);
            if (passed.wide)
                scl_values_add(unit, &list, scl_widen_vector(widener, value, vector));
            if (passed.base)
                scl_values_add(unit, &list, form.base);
            if (passed.extended)
                scl_values_add(unit, &list, scl_widen_extended(widener, value, vector));
            if (passed.guard)
                scl_values_add(unit, &list, form.guard ? form.guard : LLVMConstAllOnes(scl_emit_int_type(unit, 1)));
        }
    }
    return list;
}

/* The reverse. Returns the mask. */
static struct scl_mask take_parameters(struct scl_widener *widener)
{
    const struct scl_body *body = widener->body;
    const LLVMValueRef *next = widener->parameters + SCL_ITEM_ARGUMENTS;
    struct scl_mask mask = scl_widen_parameters(widener);
    for (unsigned vector = 0; body->takes_mask && vector < widener->interleave; vector++)
        mask.vectors[vector] =
            LLVMBuildBitCast(widener->builder, *next++, LLVMTypeOf(scl_widen_mask_vector(widener, NULL)), "");
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(body->function); i++) {
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        struct passed passed = passed_members(body, parameter);
        struct scl_form *forms = scl_widen_define(widener, parameter);
        int64_t stride = scl_widen_shape(widener, parameter).stride;
        for (struct scl_form *form = forms; form < forms + scl_body_copies(body, parameter); form++) {
            form->wide = passed.wide ? *next++ : NULL;
            form->base = passed.base ? *next++ : NULL;
            form->extended = passed.extended ? *next++ : NULL;
            form->guard = passed.guard ? *next++ : NULL;
            if (stride && !form->wide)
                form->wide = scl_widen_ramp(widener, form->base, stride);
        }
    }
    return mask;
}

/* Its body comes later, so that a long chain of calls does not nest as deeply in the compiler. */
static LLVMValueRef declare(struct scl_widener *widener, LLVMValueRef call, const struct scl_body *callee,
                            struct scl_values arguments)
{
    struct scl_unit *unit = widener->unit;
    struct scl_lowering *lowering = widener->lowering;
    unsigned count = arguments.count - SCL_ITEM_ARGUMENTS;
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, count), result = LLVMTypeOf(call);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments.items[SCL_ITEM_ARGUMENTS + i]);
    if (!scl_inspect_is(call, LLVMVoidTypeKind))
        result = LLVMArrayType2(widener->lanes == 1 ? result : scl_widen_type(widener, result), widener->interleave);

    LLVMBasicBlockRef here = LLVMGetInsertBlock(widener->builder);
    const char *name = scl_unit_format(unit, "%s.gang", scl_inspect_name(callee->function));
    struct scl_widened_callee *pending = SCL_NEW(unit, struct scl_widened_callee, 1);
    *pending = (struct scl_widened_callee){callee, scl_lower_add_callee(lowering, name, result, types, count),
                                           lowering->pending_callees};
    lowering->pending_callees = pending;
    LLVMPositionBuilderAtEnd(widener->builder, here);
    return pending->function;
}

void scl_widen_call(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_body *callee = scl_body_for_call(widener->body, call, widener->mask.vectors[0]);
    struct scl_values arguments = list_arguments(widener, call, callee);
    if (!callee->widened)
        callee->widened = declare(widener, call, callee, arguments);
    LLVMValueRef results = scl_emit_call(widener->unit, callee->widened, arguments.items);
    for (unsigned vector = 0; LLVMGetFirstUse(call) && vector < widener->interleave; vector++) {
        struct scl_form *form = &scl_widen_define(widener, call)[vector];
        LLVMValueRef result = LLVMBuildExtractValue(widener->builder, results, vector, "");
        if (widener->lanes == 1)
            form->base = result;
        else
            form->wide = result;
    }
}

static LLVMValueRef only_lane(struct scl_widener *widener, LLVMValueRef value, unsigned vector)
{
    struct scl_form form = scl_widen_form(widener, value, vector);
    return form.wide ? scl_widen_extract(widener, form.wide, scl_emit_i64(widener->unit, 0), LLVMTypeOf(value))
                     : form.base;
}

void scl_widen_return(struct scl_widener *widener, LLVMValueRef value)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef results = scl_emit_read(widener->unit, widener->result_variable);
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        LLVMValueRef mask = widener->mask.vectors[vector], old = LLVMBuildExtractValue(builder, results, vector, "");
        LLVMValueRef result =
            widener->lanes == 1
                ? LLVMBuildSelect(builder, scl_widen_any(widener, mask), only_lane(widener, value, vector), old, "")
                : scl_widen_blend(widener, mask, scl_widen_vector(widener, value, vector), old);
        results = LLVMBuildInsertValue(builder, results, result, vector, "");
    }
    LLVMBuildStore(builder, results, widener->result_variable);
}

static void emit_callee(struct scl_lowering *lowering, const struct scl_body *body, LLVMValueRef function)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_widener widener = scl_widen_begin(body);
    widener.parameters = SCL_NEW(unit, LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, widener.parameters);

    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(unit->context, function, "end");
    LLVMPositionBuilderAtEnd(unit->builder, end);
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        widener.result_variable = scl_emit_variable(unit, result);
    LLVMBuildRet(unit->builder, widener.result_variable ? scl_emit_read(unit, widener.result_variable) : NULL);

    LLVMPositionBuilderAtEnd(unit->builder, LLVMGetEntryBasicBlock(function));
    struct scl_mask lanes = take_parameters(&widener);
    scl_widen_blocks(&widener, lanes, end);
}

LLVMValueRef scl_vector_widen_function(const struct scl_body *body)
{
    struct scl_widener widener = scl_widen_begin(body);
    struct scl_unit *unit = widener.unit;
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, (size_t)LLVMCountParams(body->function) * widener.interleave);
    unsigned count = 0;
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(body->function); i++) {
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        for (unsigned vector = 0; vector < scl_body_copies(body, parameter); vector++)
            types[count++] = passed_members(body, parameter).wide ? scl_widen_type(&widener, LLVMTypeOf(parameter))
                                                                  : LLVMTypeOf(parameter);
    }
    LLVMTypeRef result = LLVMArrayType2(LLVMGetReturnType(LLVMGlobalGetValueType(body->function)), widener.interleave);
    LLVMValueRef function =
        scl_lower_add_callee(body->lowering, scl_unit_format(unit, "%s.gang", scl_inspect_name(body->function)),
                             scl_widen_type(&widener, result), types, count);
    emit_callee(body->lowering, body, function);
    return function;
}

void scl_widen_callees(struct scl_lowering *lowering)
{
    while (lowering->pending_callees) {
        const struct scl_widened_callee *callee = lowering->pending_callees;
        lowering->pending_callees = callee->next;
        emit_callee(lowering, callee->body, callee->function);
    }
}
