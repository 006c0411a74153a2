/* Emits a screen's tests, and what it tells the host, once for a vector of work-items. */
#include "compiler/vector/widen/widener.h"

#include "abi/screen.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/screen.h"

#include <stdlib.h>

static void require(struct scl_widener *widener, LLVMValueRef call, LLVMValueRef condition)
{
    scl_emit_call(widener->unit, scl_inspect_callee(call), &condition);
}

/* Whether the condition holds in every active lane. */
static LLVMValueRef holds_in_all(struct scl_widener *widener, LLVMValueRef mask, LLVMValueRef conditions)
{
    LLVMValueRef failures = scl_widen_both(widener, mask, LLVMBuildNot(widener->builder, conditions, ""));
    return LLVMBuildNot(widener->builder, scl_widen_any(widener, failures), "");
}

/* A test of bounds, on an offset that is affine or may be so. */
struct range_test {
    LLVMValueRef offset, limit;
};

static bool is_range_test(struct scl_widener *widener, LLVMValueRef condition, struct range_test *test)
{
    LLVMIntPredicate predicate = LLVMIsAICmpInst(condition) ? LLVMGetICmpPredicate(condition) : LLVMIntEQ;
    if (predicate != LLVMIntULT && predicate != LLVMIntUGT)
        return false;
    *test = (struct range_test){LLVMGetOperand(condition, predicate == LLVMIntUGT),
                                LLVMGetOperand(condition, predicate == LLVMIntULT)};
    return scl_inspect_is(test->offset, LLVMIntegerTypeKind) &&
           scl_widen_shape(widener, test->offset).kind != SCL_SHAPE_VARYING &&
           scl_shape_is_uniform(scl_widen_shape(widener, test->limit));
}

/* One comparison covers all the lanes. Only if it fails are those told apart that are active. */
static void require_range(struct scl_widener *widener, LLVMValueRef call, struct range_test test, unsigned vector)
{
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    struct scl_form offset = scl_widen_form(widener, test.offset, vector);
    LLVMValueRef limit = scl_widen_form(widener, test.limit, vector).base,
                 mask = scl_widen_mask_for(widener, LLVMGetOperand(call, 0), vector);
    int64_t stride = scl_widen_shape(widener, test.offset).stride;
    LLVMValueRef span = scl_emit_integer(LLVMTypeOf(limit), llabs(stride) * (widener->lanes - 1));
    LLVMValueRef lowest = stride < 0 ? LLVMBuildSub(builder, offset.base, span, "") : offset.base;
    LLVMValueRef fits =
        LLVMBuildICmp(builder, LLVMIntULT, lowest, scl_emit_binary(unit, "llvm.usub.sat", limit, span), "");
    if (!mask && !offset.guard) {
        require(widener, call, fits);
        return;
    }
    LLVMBasicBlockRef rest = scl_emit_block(unit, "fits"), closer = scl_emit_block(unit, "by_lane");
    scl_emit_likely_branch(unit, LLVMBuildFreeze(builder, scl_widen_both(widener, offset.guard, fits), ""), rest,
                           closer);
    LLVMPositionBuilderAtEnd(builder, closer);
    LLVMValueRef offsets = offset.guard ? offset.wide : scl_widen_ramp(widener, offset.base, stride);
    require(widener, call,
            holds_in_all(widener, mask,
                         LLVMBuildICmp(builder, LLVMIntULT, offsets, scl_emit_splat(unit, limit, widener->lanes), "")));
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, rest);
}

static void widen_requirement(struct scl_widener *widener, LLVMValueRef call)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef condition = LLVMGetOperand(call, 0);
    struct scl_shape shape = scl_widen_shape(widener, condition);
    struct range_test test;
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, condition); vector++) {
        LLVMValueRef mask = scl_widen_mask_for(widener, condition, vector);
        if (scl_shape_is_uniform(shape)) {
            LLVMValueRef holds = scl_widen_form(widener, condition, vector).base;
            if (mask && (shape.per_vector || widener->may_be_empty))
                holds = LLVMBuildSelect(builder, scl_widen_any(widener, mask), holds,
                                        LLVMConstAllOnes(LLVMTypeOf(holds)), "");
            require(widener, call, holds);
        } else if (is_range_test(widener, condition, &test)) {
            require_range(widener, call, test, vector);
        } else {
            require(widener, call, holds_in_all(widener, mask, scl_widen_vector(widener, condition, vector)));
        }
    }
}

static void tell_of_vector(struct scl_widener *widener, LLVMValueRef call, unsigned vector, LLVMValueRef mask)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef value = LLVMGetOperand(call, SCL_TELL_VALUE), none = scl_emit_i64(unit, SCL_STRIDE_NONE);
    struct scl_shape shape = scl_widen_shape(widener, value);
    struct scl_form form = scl_widen_form(widener, value, vector);
    struct scl_telling telling = {scl_widen_form(widener, LLVMGetOperand(call, SCL_TELL_WORKER), vector).base,
                                  scl_widen_form(widener, LLVMGetOperand(call, SCL_TELL_SUBJECT), vector).base,
                                  form.base,
                                  scl_emit_i64(unit, shape.stride),
                                  scl_widen_form(widener, LLVMGetOperand(call, SCL_TELL_ID), vector).base,
                                  scl_widen_mask_bits(widener, mask),
                                  shape.kind == SCL_SHAPE_AFFINE ? NULL : form.wide};
    if (shape.kind == SCL_SHAPE_VARYING)
        telling.first = telling.stride = none;
    else if (form.guard)
        telling.stride = LLVMBuildSelect(widener->builder, LLVMBuildFreeze(widener->builder, form.guard, ""),
                                         telling.stride, none, "");
    scl_lower_tell_host(unit, call, &telling);
}

static void widen_telling(struct scl_widener *widener, LLVMValueRef call)
{
    struct scl_unit *unit = widener->unit;
    LLVMValueRef condition = LLVMGetOperand(call, SCL_TELL_CONDITION);
    struct scl_shape id = scl_widen_shape(widener, LLVMGetOperand(call, SCL_TELL_ID));
    if (id.kind != SCL_SHAPE_AFFINE || (id.stride != 1 && widener->lanes > 1) ||
        !scl_shape_is_uniform(scl_widen_shape(widener, LLVMGetOperand(call, SCL_TELL_SUBJECT)))) {
        scl_widen_each_lane(widener, call, false);
        return;
    }
    bool is_always = condition == LLVMConstAllOnes(LLVMTypeOf(condition));
    bool is_scalar = scl_shape_is_scalar(scl_widen_shape(widener, condition));
    struct scl_mask mask = widener->mask;
    for (unsigned vector = 0; !is_scalar && vector < widener->interleave; vector++)
        mask.vectors[vector] =
            scl_widen_both(widener, mask.vectors[vector], scl_widen_vector(widener, condition, vector));
    LLVMBasicBlockRef rest = is_always ? NULL : scl_emit_block(unit, "untold");
    if (rest) {
        LLVMBasicBlockRef told = scl_emit_block(unit, "told");
        LLVMValueRef is_told = is_scalar ? scl_widen_form(widener, condition, 0).base
                                         : scl_widen_any(widener, scl_widen_union(widener, &mask));
        scl_emit_likely_branch(unit, LLVMBuildNot(widener->builder, LLVMBuildFreeze(widener->builder, is_told, ""), ""),
                               rest, told);
        LLVMPositionBuilderAtEnd(widener->builder, told);
    }
    for (unsigned vector = 0; vector < widener->interleave; vector++)
        tell_of_vector(widener, call, vector, mask.vectors[vector]);
    if (rest) {
        LLVMBuildBr(widener->builder, rest);
        LLVMPositionBuilderAtEnd(widener->builder, rest);
    }
}

void scl_widen_screen(struct scl_widener *widener, LLVMValueRef call)
{
    (scl_primitive_is(call, SCL_PRIMITIVE_SCREEN_REQUIRE) ? widen_requirement : widen_telling)(widener, call);
}
