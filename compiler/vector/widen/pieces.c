/* Moves a vector as two blocks: that of its first lane, and that of its last.
 *
 * A group that copies a tile often derives a row and a column from one index, so a vector may run over the end of a
 * row.
 */
#include "compiler/vector/widen/memory_operation.h"

/* `indices` step by `step` from each lane to the next within a piece. */
static struct scl_piece piece_around(struct scl_widener *widener, struct scl_lane_offsets offsets, int64_t step,
                                     unsigned lane, LLVMValueRef *fits)
{
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    LLVMValueRef own = LLVMBuildExtractElement(builder, offsets.indices, scl_emit_i64(unit, lane), "");
    LLVMValueRef first = LLVMBuildSub(builder, own, scl_emit_integer(LLVMTypeOf(own), step * lane), "");
    LLVMValueRef last =
        LLVMBuildAdd(builder, first, scl_emit_integer(LLVMTypeOf(own), step * (widener->lanes - 1)), "");
    *fits = scl_widen_both(widener, *fits, LLVMBuildICmp(builder, LLVMIntSLT, first, last, ""));
    return (struct scl_piece){
        LLVMBuildGEP2(builder, scl_emit_bytes_type(unit, (uint64_t)offsets.scale_bytes), offsets.start, &first, 1, ""),
        LLVMBuildICmp(builder, LLVMIntEQ, offsets.indices, scl_widen_ramp(widener, first, step), "")};
}

LLVMValueRef scl_pieces_find(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    LLVMBuilderRef builder = widener->builder;
    int64_t stride = scl_widen_shape(widener, operation->address).stride;
    struct scl_lane_offsets offsets = scl_memory_operation_offsets(operation, -operation->offset_bytes);
    offsets.indices = LLVMBuildFreeze(builder, offsets.indices, "");
    LLVMValueRef fits = NULL, left = scl_widen_mask_vector(widener, operation->mask);
    for (unsigned i = 0; i < 2; i++) {
        struct scl_piece *piece = &operation->pieces[i];
        *piece = piece_around(widener, offsets, stride / offsets.scale_bytes, i * (widener->lanes - 1), &fits);
        piece->mask = LLVMBuildAnd(builder, piece->mask, left, "");
        left = LLVMBuildXor(builder, left, piece->mask, "");
        if (!operation->plan->can_mask)
            fits =
                LLVMBuildAnd(builder, fits,
                             scl_widen_is_in_one_page(widener, scl_memory_operation_offset(operation, piece->base, 0),
                                                      stride * widener->lanes),
                             "");
    }
    return LLVMBuildAnd(builder, fits, LLVMBuildNot(builder, scl_widen_any(widener, left), ""), "");
}

void scl_pieces_move(struct scl_memory_operation *operation)
{
    struct scl_memory_operation second = *operation;
    operation->mask = operation->pieces[0].mask;
    second.mask = operation->pieces[1].mask;
    scl_memory_operation_block_at(operation, operation->pieces[0].base);
    scl_memory_operation_block_at(&second, operation->pieces[1].base);
    for (unsigned i = 0; operation->is_load && i < operation->span; i++)
        operation->fields[i] = scl_widen_blend(operation->widener, second.mask, second.fields[i], operation->fields[i]);
}
