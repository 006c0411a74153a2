/* Gives an image's format as a constant where the variant knows it, so that the code for all others folds away.
 *
 *     call i32 @__scl_image_format(ptr %view)   =>   i32 0x10b510d2, or load i32, ptr %view
 *
 * Requires: inlining is done, and variables are in registers.
 * Ensures: each is a constant or a load from the view.
 */
#include "compiler/lower/lower.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

static LLVMValueRef format_of(struct scl_lowering *lowering, LLVMValueRef view)
{
    const struct scl_variant_key *variant = lowering->variant;
    LLVMValueRef image = view;
    while (LLVMIsAAddrSpaceCastInst(image))
        image = LLVMGetOperand(image, 0);
    for (unsigned i = 0; i < variant->known_count; i++)
        if (image == LLVMGetParam(lowering->item, SCL_ITEM_ARGUMENTS + (unsigned)variant->known[i].index))
            return scl_emit_i32(lowering->unit, (int64_t)variant->known[i].value);
    return scl_emit_load(lowering->unit, scl_emit_int_type(lowering->unit, 32), view, sizeof(uint32_t));
}

bool scl_lower_bind_formats(struct scl_lowering *lowering)
{
    struct scl_values calls = scl_primitive_calls(lowering->unit, SCL_PRIMITIVE_IMAGE_FORMAT);
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(lowering->unit->builder, calls.items[i]);
        scl_emit_replace(calls.items[i], format_of(lowering, LLVMGetOperand(calls.items[i], 0)));
    }
    return true;
}
