/* The forms that a value takes in a gang, and the conversions between them. */
#include "compiler/vector/widen/widener.h"

#include "compiler/bridge/ir.h"

struct scl_shape scl_widen_shape(const struct scl_widener *widener, LLVMValueRef value)
{
    return scl_analysis_shape(&widener->body->analysis, value);
}

unsigned scl_widen_form_count(const struct scl_widener *widener, LLVMValueRef value)
{
    return scl_body_copies(widener->body, value);
}

struct scl_form *scl_widen_define(struct scl_widener *widener, LLVMValueRef value)
{
    struct scl_form *forms = scl_map_get(&widener->forms, value);
    if (!forms) {
        forms = SCL_NEW(widener->unit, struct scl_form, scl_widen_form_count(widener, value));
        scl_map_set(widener->unit, &widener->forms, value, forms);
    }
    return forms;
}

struct scl_form scl_widen_form(struct scl_widener *widener, LLVMValueRef value, unsigned vector)
{
    const struct scl_form *forms = scl_map_get(&widener->forms, value);
    return forms ? forms[scl_widen_shape(widener, value).per_vector ? vector : 0] : (struct scl_form){.base = value};
}

static LLVMValueRef member(struct scl_widener *widener, LLVMValueRef value, unsigned index)
{
    return scl_inspect_is(value, LLVMVectorTypeKind)
               ? LLVMBuildExtractElement(widener->builder, value, scl_emit_i64(widener->unit, index), "")
               : LLVMBuildExtractValue(widener->builder, value, index, "");
}

static LLVMValueRef with_member(struct scl_widener *widener, LLVMValueRef value, unsigned index, LLVMValueRef item)
{
    return scl_inspect_is(value, LLVMVectorTypeKind)
               ? LLVMBuildInsertElement(widener->builder, value, item, scl_emit_i64(widener->unit, index), "")
               : LLVMBuildInsertValue(widener->builder, value, item, index, "");
}

LLVMTypeRef scl_widen_type(struct scl_widener *widener, LLVMTypeRef type)
{
    if (scl_inspect_is_scalar(type))
        return LLVMVectorType(type, widener->lanes);
    unsigned count = (unsigned)scl_inspect_member_count(type);
    LLVMTypeRef *members = SCL_NEW(widener->unit, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = scl_widen_type(widener, scl_inspect_member_type(type, i));
    return LLVMStructTypeInContext(widener->unit->context, members, count, false);
}

static LLVMValueRef broadcast(struct scl_widener *widener, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (scl_inspect_is_scalar(type))
        return scl_emit_splat(widener->unit, value, widener->lanes);
    LLVMValueRef wide = LLVMGetPoison(scl_widen_type(widener, type));
    for (unsigned i = 0; i < scl_inspect_member_count(type); i++)
        wide = with_member(widener, wide, i, broadcast(widener, member(widener, value, i)));
    return wide;
}

LLVMValueRef scl_widen_vector(struct scl_widener *widener, LLVMValueRef value, unsigned vector)
{
    struct scl_form form = scl_widen_form(widener, value, vector);
    return form.wide ? form.wide : broadcast(widener, form.base);
}

LLVMValueRef scl_widen_extended(struct scl_widener *widener, LLVMValueRef value, unsigned vector)
{
    struct scl_form form = scl_widen_form(widener, value, vector);
    return form.extended
               ? form.extended
               : LLVMBuildSExtOrBitCast(widener->builder, form.base, scl_emit_int_type(widener->unit, 64), "");
}

LLVMValueRef scl_widen_ramp(struct scl_widener *widener, LLVMValueRef base, int64_t stride)
{
    struct scl_unit *unit = widener->unit;
    if (scl_inspect_is(base, LLVMPointerTypeKind))
        return scl_emit_offset(unit, base, scl_emit_ramp(unit, scl_emit_int_type(unit, 64), widener->lanes, 0, stride));
    return LLVMBuildAdd(widener->builder, broadcast(widener, base),
                        scl_emit_ramp(unit, LLVMTypeOf(base), widener->lanes, 0, stride), "");
}

LLVMValueRef scl_widen_blend(struct scl_widener *widener, LLVMValueRef mask, LLVMValueRef chosen, LLVMValueRef other)
{
    if (!mask)
        return chosen;
    if (scl_inspect_is(chosen, LLVMVectorTypeKind))
        return LLVMBuildSelect(widener->builder, mask, chosen, other, "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(chosen));
    for (unsigned i = 0; i < scl_inspect_member_count(LLVMTypeOf(chosen)); i++)
        result = with_member(widener, result, i,
                             scl_widen_blend(widener, mask, member(widener, chosen, i), member(widener, other, i)));
    return result;
}

LLVMValueRef scl_widen_extract(struct scl_widener *widener, LLVMValueRef wide, LLVMValueRef lane, LLVMTypeRef type)
{
    if (scl_inspect_is_scalar(type))
        return LLVMBuildExtractElement(widener->builder, wide, lane, "");
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < scl_inspect_member_count(type); i++)
        result =
            with_member(widener, result, i,
                        scl_widen_extract(widener, member(widener, wide, i), lane, scl_inspect_member_type(type, i)));
    return result;
}

LLVMValueRef scl_widen_insert(struct scl_widener *widener, LLVMValueRef wide, LLVMValueRef lane, LLVMValueRef value)
{
    if (scl_inspect_is_scalar(LLVMTypeOf(value)))
        return LLVMBuildInsertElement(widener->builder, wide, value, lane, "");
    for (unsigned i = 0; i < scl_inspect_member_count(LLVMTypeOf(value)); i++)
        wide = with_member(widener, wide, i,
                           scl_widen_insert(widener, member(widener, wide, i), lane, member(widener, value, i)));
    return wide;
}

LLVMValueRef scl_widen_on_bases(struct scl_widener *widener, LLVMValueRef instruction, unsigned vector)
{
    struct scl_shape shape = scl_widen_shape(widener, instruction);
    bool lane_is_active = shape.kind == SCL_SHAPE_AFFINE &&
                          (!widener->mask.vectors[0] || (scl_shape_is_scalar(shape) && !widener->may_be_empty));
    if (!lane_is_active && scl_inspect_is_division(instruction))
        return scl_emit_total_division(widener->unit, scl_inspect_opcode(instruction),
                                       scl_widen_form(widener, LLVMGetOperand(instruction, 0), vector).base,
                                       scl_widen_form(widener, LLVMGetOperand(instruction, 1), vector).base);
    LLVMValueRef copy = scl_emit_clone(widener->unit, instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, (unsigned)i, scl_widen_form(widener, LLVMGetOperand(copy, (unsigned)i), vector).base);
    if (!lane_is_active)
        scl_ir_drop_assumptions(copy);
    return copy;
}
