/* Works out the ids of a gang's work-items from those of its first, for each layout. */
#include "compiler/vector/widen/widener.h"

#include "compiler/lower/gang_loop.h"

/* How far a parameter advances from the first vector to this one. */
static LLVMValueRef advance(struct scl_widener *widener, unsigned parameter, unsigned vector)
{
    LLVMTypeRef type = LLVMTypeOf(widener->parameters[parameter]);
    if (widener->lowering->gang.layout != SCL_LAYOUT_TILE || parameter == SCL_ITEM_LANE)
        return scl_emit_integer(type, (int64_t)vector * widener->lanes);
    if (parameter != SCL_ITEM_LINEAR_ID)
        return scl_emit_integer(type, vector);
    return LLVMBuildNSWMul(widener->builder, scl_gang_group_size(widener->lowering, widener->parameters, 0),
                           scl_emit_integer(type, vector), "");
}

static void define_affine(struct scl_widener *widener, unsigned parameter)
{
    LLVMValueRef value = LLVMGetParam(widener->body->function, parameter);
    struct scl_form *forms = scl_widen_define(widener, value);
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, value); vector++) {
        LLVMValueRef base = widener->parameters[parameter];
        if (vector) {
            base = LLVMBuildAdd(widener->builder, base, advance(widener, parameter, vector), "");
            LLVMSetNSW(base, !(widener->lowering->variant->flags & SCL_VARIANT_WIDE_IDS));
        }
        forms[vector].base = base;
        if (scl_widen_shape(widener, value).stride)
            forms[vector].wide = scl_widen_ramp(widener, base, 1);
    }
}

/* Exact, because a group's ids are far below 2^24 and the half keeps the quotient away from the integers. */
static LLVMValueRef divide_ids(struct scl_widener *widener, LLVMValueRef ids, LLVMValueRef size)
{
    LLVMBuilderRef builder = widener->builder;
    if (LLVMIsConstant(size))
        return LLVMBuildUDiv(builder, ids, scl_emit_splat(widener->unit, size, widener->lanes), "");
    LLVMTypeRef single = LLVMFloatTypeInContext(widener->unit->context);
    LLVMValueRef inverse =
        LLVMBuildFDiv(builder, LLVMConstReal(single, 1), LLVMBuildSIToFP(builder, size, single, ""), "");
    LLVMValueRef centres = LLVMBuildFAdd(builder, LLVMBuildSIToFP(builder, ids, scl_widen_type(widener, single), ""),
                                         scl_emit_splat(widener->unit, LLVMConstReal(single, 0.5), widener->lanes), "");
    LLVMValueRef quotients =
        LLVMBuildFMul(builder, centres, scl_emit_splat(widener->unit, inverse, widener->lanes), "");
    return LLVMBuildFPToSI(builder, quotients, LLVMTypeOf(ids), "");
}

static void define_flat(struct scl_widener *widener, unsigned vector)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef item = widener->body->function;
    LLVMValueRef rest = scl_widen_vector(widener, LLVMGetParam(item, SCL_ITEM_LINEAR_ID), vector);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef local = rest, size = scl_gang_group_size(widener->lowering, widener->parameters, d);
        if (d < 2) {
            rest = divide_ids(widener, local, size);
            local =
                LLVMBuildSub(builder, local,
                             LLVMBuildMul(builder, rest, scl_emit_splat(widener->unit, size, widener->lanes), ""), "");
        }
        LLVMValueRef first = scl_emit_splat(widener->unit, widener->parameters[SCL_ITEM_GLOBAL_ID + d], widener->lanes);
        scl_widen_define(widener, LLVMGetParam(item, SCL_ITEM_LOCAL_ID + d))[vector].wide = local;
        scl_widen_define(widener, LLVMGetParam(item, SCL_ITEM_GLOBAL_ID + d))[vector].wide =
            LLVMBuildAdd(builder, first, LLVMBuildZExtOrBitCast(builder, local, LLVMTypeOf(first), ""), "");
    }
}

/* The lanes in which an id is below `size`. */
static LLVMValueRef inside(struct scl_widener *widener, unsigned parameter, unsigned vector, LLVMValueRef size)
{
    LLVMValueRef ids = scl_widen_vector(widener, LLVMGetParam(widener->body->function, parameter), vector);
    return LLVMBuildICmp(widener->builder, LLVMIntSLT, ids, scl_emit_splat(widener->unit, size, widener->lanes), "");
}

struct scl_mask scl_widen_parameters(struct scl_widener *widener)
{
    struct scl_lowering *lowering = widener->lowering;
    LLVMValueRef function = widener->body->function;
    for (unsigned i = 0; i < (function == lowering->item ? lowering->parameter_count : SCL_ITEM_ARGUMENTS); i++)
        if (scl_widen_shape(widener, LLVMGetParam(function, i)).kind == SCL_SHAPE_AFFINE)
            define_affine(widener, i);

    bool is_flat = lowering->gang.layout == SCL_LAYOUT_FLAT;
    struct scl_mask mask = {0};
    for (unsigned vector = 0; vector < widener->interleave; vector++) {
        if (is_flat)
            define_flat(widener, vector);
        for (unsigned d = 0; d < 2; d++) {
            if (!widener->body->overhangs[d])
                continue;
            LLVMValueRef size = is_flat ? scl_gang_group_items(lowering, widener->parameters)
                                        : scl_gang_group_size(lowering, widener->parameters, d);
            LLVMValueRef lanes = inside(widener, is_flat ? SCL_ITEM_LINEAR_ID : SCL_ITEM_LOCAL_ID + d, vector, size);
            mask.vectors[vector] = scl_widen_both(widener, mask.vectors[vector], lanes);
        }
    }
    return mask;
}
