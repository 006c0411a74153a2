/* Reads the size and the address of each image once, as the kernel starts. A load under a condition could leave no
 * loop, nor could what is derived from it.
 *
 * Requires: inlining is done.
 * Ensures: each load from the view of an image argument's first level is in the entry block.
 */
#include "compiler/vector/vector.h"

#include "abi/image.h"
#include "compiler/ir/address.h"
#include "compiler/ir/emit.h"

static bool is_image(const struct scl_lowering *lowering, LLVMValueRef value)
{
    for (unsigned i = 0;
         LLVMIsAArgument(value) && i < lowering->parameter_count - lowering->locals.count - SCL_ITEM_ARGUMENTS; i++)
        if (lowering->is_image[i] && value == LLVMGetParam(lowering->item, SCL_ITEM_ARGUMENTS + i))
            return true;
    return false;
}

bool scl_vector_hoist_views(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    SCL_EACH_INSTRUCTION (load, lowering->item) {
        if (!LLVMIsALoadInst(load) || scl_inspect_space(scl_inspect_address(load)) != SCL_SPACE_GLOBAL)
            continue;
        struct scl_address address = scl_address_decompose(unit, scl_inspect_address(load));
        if (address.term_count || (uint64_t)address.offset_bytes >= sizeof(struct scl_image_view) ||
            !LLVMIsAAddrSpaceCastInst(address.root) || !is_image(lowering, LLVMGetOperand(address.root, 0)))
            continue;
        LLVMPositionBuilderBefore(unit->builder, scl_inspect_first(lowering->item));
        LLVMValueRef field =
            scl_emit_offset(unit, scl_emit_clone(unit, address.root), scl_emit_i64(unit, address.offset_bytes));
        LLVMValueRef early = scl_emit_clone(unit, load);
        LLVMSetOperand(early, 0, field);
        scl_emit_replace(load, early);
    }
    return true;
}
