/* Emits the loops over a group's gangs. */
#include "compiler/lower/gang_loop.h"

unsigned scl_gang_width(struct scl_gang gang)
{
    return gang.layout == SCL_LAYOUT_TILE ? gang.lanes : scl_gang_items(gang);
}

unsigned scl_gang_height(struct scl_gang gang)
{
    return gang.layout == SCL_LAYOUT_TILE ? gang.interleave : 1;
}

LLVMValueRef scl_gang_group_size(const struct scl_lowering *lowering, const LLVMValueRef *group, unsigned dimension)
{
    uint32_t known = lowering->variant->flags & SCL_VARIANT_SINGLE_ITEMS ? 1 : lowering->variant->local_size[dimension];
    return known ? scl_emit_i32(lowering->unit, known) : group[SCL_ITEM_LOCAL_SIZE + dimension];
}

LLVMValueRef scl_gang_group_items(const struct scl_lowering *lowering, const LLVMValueRef *group)
{
    LLVMValueRef items = scl_gang_group_size(lowering, group, 0);
    for (unsigned d = 1; d < 3; d++)
        items = LLVMBuildNSWMul(lowering->unit->builder, items, scl_gang_group_size(lowering, group, d), "");
    return items;
}

static LLVMValueRef *copy_parameters(struct scl_lowering *lowering, const LLVMValueRef *group)
{
    LLVMValueRef *copy = SCL_NEW(lowering->unit, LLVMValueRef, lowering->parameter_count);
    for (unsigned i = 0; i < lowering->parameter_count; i++)
        copy[i] = group[i];
    return copy;
}

static LLVMValueRef multiply_add(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c)
{
    return LLVMBuildNSWAdd(builder, LLVMBuildNSWMul(builder, a, b, ""), c, "");
}

LLVMValueRef *scl_gang_item_parameters(struct scl_lowering *lowering, const LLVMValueRef *group,
                                       const LLVMValueRef local_id[3])
{
    LLVMBuilderRef builder = lowering->unit->builder;
    LLVMValueRef *item = copy_parameters(lowering, group), linear = local_id[2];
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef first = group[SCL_ITEM_GLOBAL_ID + d];
        LLVMValueRef step = LLVMBuildZExtOrBitCast(builder, local_id[d], LLVMTypeOf(first), "");
        item[SCL_ITEM_LOCAL_ID + d] = local_id[d];
        item[SCL_ITEM_GLOBAL_ID + d] = LLVMBuildNUWAdd(builder, first, step, "");
        if (!(lowering->variant->flags & SCL_VARIANT_WIDE_IDS))
            LLVMSetNSW(item[SCL_ITEM_GLOBAL_ID + d], true);
        if (d < 2)
            linear = multiply_add(builder, linear, scl_gang_group_size(lowering, group, d), local_id[d]);
    }
    item[SCL_ITEM_LINEAR_ID] = linear;
    return item;
}

static unsigned step_of(struct scl_gang gang, unsigned dimension)
{
    return dimension == 0 ? scl_gang_width(gang) : dimension == 1 ? scl_gang_height(gang) : 1;
}

struct scl_gang_loop scl_gang_loop_begin(struct scl_lowering *lowering, const LLVMValueRef *group)
{
    struct scl_unit *unit = lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    bool flat = lowering->gang.layout == SCL_LAYOUT_FLAT;
    struct scl_gang_loop loop = {.index = scl_emit_i32(unit, 0), .count = scl_emit_i32(unit, 1)};
    LLVMValueRef ids[3] = {0};
    for (unsigned d = flat ? 1 : 3; d-- > 0;) {
        loop.limits[d] = flat ? scl_gang_group_items(lowering, group) : scl_gang_group_size(lowering, group, d);
        loop.loops[d] = scl_emit_loop_begin(unit, scl_emit_i32(unit, 0));
        ids[d] = loop.loops[d].counter;
        unsigned step = step_of(lowering->gang, d);
        LLVMValueRef rounded = LLVMBuildAdd(builder, loop.limits[d], scl_emit_i32(unit, step - 1), "");
        LLVMValueRef count = LLVMBuildUDiv(builder, rounded, scl_emit_i32(unit, step), "");
        LLVMValueRef place = LLVMBuildExactUDiv(builder, ids[d], scl_emit_i32(unit, step), "");
        loop.index = multiply_add(builder, loop.index, count, place);
        loop.count = LLVMBuildMul(builder, loop.count, count, "");
    }
    loop.parameters = flat ? copy_parameters(lowering, group) : scl_gang_item_parameters(lowering, group, ids);
    if (flat)
        loop.parameters[SCL_ITEM_LINEAR_ID] = ids[0];
    return loop;
}

void scl_gang_loop_end(struct scl_lowering *lowering, const struct scl_gang_loop *loop)
{
    for (unsigned d = 0; d < 3 && loop->limits[d]; d++)
        scl_emit_loop_end(lowering->unit, loop->loops[d], step_of(lowering->gang, d), loop->limits[d]);
}
