/* Turns a bundle of loads or stores into a transfer for each part, and picks the kind of transfer. */
#include "compiler/vector/widen/transfer.h"

/* The size of the words that a transfer is best made of, or 0. */
static unsigned best_word_bytes(const struct scl_transfer *transfer, bool is_block)
{
    unsigned bytes = transfer->span * transfer->element_bytes;
    if ((transfer->span == 2 || transfer->span == 4) && bytes <= (is_block ? 4 : 8))
        return bytes;
    return !is_block && transfer->element_bytes < 4 && bytes % 4 == 0 && transfer->span >= 8 ? 4 : 0;
}

/* Fields that fill words move as those words: shifts are cheaper than the shuffles of a uchar4, and than the second
 * gather of a float2. */
static void run_as_words(struct scl_transfer *transfer, bool is_block, void (*run)(struct scl_transfer *))
{
    unsigned word_bytes = best_word_bytes(transfer, is_block);
    if (!word_bytes) {
        run(transfer);
        return;
    }
    struct scl_widener *widener = transfer->widener;
    LLVMBuilderRef builder = widener->builder;
    unsigned bits = 8 * transfer->element_bytes, per_word = word_bytes / transfer->element_bytes;
    struct scl_transfer words = *transfer;
    words.span /= per_word;
    words.element_bytes = word_bytes;
    words.element = scl_emit_int_type(widener->unit, 8 * word_bytes);
    LLVMTypeRef wide = scl_widen_type(widener, words.element);
    LLVMTypeRef narrow = scl_widen_type(widener, scl_emit_int_type(widener->unit, bits));
    for (unsigned i = 0; !transfer->is_load && i < transfer->span; i++) {
        /* One unset field must not spoil the others. */
        LLVMValueRef field = LLVMBuildFreeze(builder, LLVMBuildBitCast(builder, transfer->fields[i], narrow, ""), "");
        field = LLVMBuildShl(builder, LLVMBuildZExt(builder, field, wide, ""),
                             scl_emit_integer(wide, (int64_t)(i % per_word) * bits), "");
        words.fields[i / per_word] = i % per_word ? LLVMBuildOr(builder, field, words.fields[i / per_word], "") : field;
    }
    run(&words);
    for (unsigned i = 0; transfer->is_load && i < transfer->span; i++) {
        LLVMValueRef field = LLVMBuildLShr(builder, words.fields[i / per_word],
                                           scl_emit_integer(wide, (int64_t)(i % per_word) * bits), "");
        transfer->fields[i] = LLVMBuildBitCast(builder, LLVMBuildTrunc(builder, field, narrow, ""),
                                               scl_widen_type(widener, transfer->element), "");
    }
}

/* A block if the condition holds when the kernel runs; otherwise the slower way. */
static void transfer_if(struct scl_transfer *transfer, LLVMValueRef condition, LLVMValueRef block_mask,
                        void (*otherwise)(struct scl_transfer *))
{
    struct scl_widener *widener = transfer->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBasicBlockRef after = scl_emit_block(unit, "moved");
    LLVMBasicBlockRef ways[2];
    ways[1] = scl_emit_block(unit, "scattered");
    ways[0] = scl_emit_block(unit, "block");
    scl_emit_likely_branch(unit, LLVMBuildFreeze(widener->builder, condition, ""), ways[0], ways[1]);

    struct scl_transfer block = *transfer;
    block.mask = block_mask;
    LLVMPositionBuilderAtEnd(widener->builder, ways[0]);
    scl_transfer_block(&block);
    LLVMBuildBr(widener->builder, after);
    LLVMPositionBuilderAtEnd(widener->builder, ways[1]);
    otherwise(transfer);
    ways[1] = LLVMGetInsertBlock(widener->builder);
    LLVMBuildBr(widener->builder, after);

    LLVMPositionBuilderAtEnd(widener->builder, after);
    for (unsigned i = 0; transfer->is_load && i < transfer->span; i++) {
        LLVMValueRef phi = LLVMBuildPhi(widener->builder, LLVMTypeOf(block.fields[i]), "");
        LLVMAddIncoming(phi, (LLVMValueRef[]){block.fields[i], transfer->fields[i]}, ways, 2);
        transfer->fields[i] = phi;
    }
}

static void scatter_rarely(struct scl_transfer *transfer)
{
    scl_transfer_scattered(transfer, true);
}

static void run_lane_by_lane(struct scl_transfer *transfer)
{
    run_as_words(transfer, false, scatter_rarely);
}

/* For a block with inactive lanes that the CPU cannot mask. */
static void run_partly_active(struct scl_transfer *transfer)
{
    struct scl_widener *widener = transfer->widener;
    LLVMValueRef holds = scl_widen_form(widener, transfer->address, transfer->part).holds;
    LLVMValueRef is_harmless = scl_transfer_needs_no_mask(transfer);
    if (is_harmless)
        transfer_if(transfer, scl_widen_both(widener, holds, is_harmless), transfer->mask, run_lane_by_lane);
    else
        run_lane_by_lane(transfer);
}

static void run_transfer(struct scl_transfer *transfer)
{
    struct scl_widener *widener = transfer->widener;
    if (!scl_transfer_is_block(transfer)) {
        scl_transfer_scattered(transfer, false);
        return;
    }
    LLVMValueRef holds = scl_widen_form(widener, transfer->address, transfer->part).holds, mask = transfer->mask;
    if (mask && !scl_transfer_can_mask(transfer) && scl_widen_shape(widener, transfer->address).stride)
        transfer_if(transfer, scl_widen_both(widener, holds, scl_widen_all(widener, mask)), NULL, run_partly_active);
    else if (holds)
        transfer_if(transfer, holds, mask, run_lane_by_lane);
    else
        scl_transfer_block(transfer);
}

static void emit_part(struct scl_widener *widener, const struct scl_bundle *bundle, unsigned part)
{
    LLVMValueRef leader = bundle->members[bundle->leader];
    struct scl_transfer transfer = {.widener = widener,
                                    .is_load = LLVMIsALoadInst(leader),
                                    .part = part,
                                    .mask = scl_widen_mask_for(widener, leader, part),
                                    .address = scl_inspect_address(leader),
                                    .element = scl_inspect_accessed_type(leader),
                                    .span = bundle->span};
    transfer.element_bytes = (unsigned)scl_inspect_bytes(widener->unit, transfer.element);
    transfer.offset_bytes = -(int64_t)bundle->leader * transfer.element_bytes;
    transfer.alignment =
        LLVMGetAlignment(leader) >= transfer.element_bytes && transfer.element_bytes <= 8 ? transfer.element_bytes : 1;
    for (unsigned i = 0; !transfer.is_load && i < bundle->span; i++)
        transfer.fields[i] =
            LLVMBuildBitCast(widener->builder, scl_widen_vector(widener, LLVMGetOperand(bundle->members[i], 0), part),
                             scl_widen_type(widener, transfer.element), "");

    if (part == 0 && !scl_transfer_is_block(&transfer))
        scl_vector_explain(widener->lowering, leader,
                           transfer.is_load ? "gather: neighbouring work-items do not read neighbouring elements"
                                            : "scatter: neighbouring work-items do not write neighbouring elements");
    run_as_words(&transfer, scl_transfer_is_block(&transfer), run_transfer);

    for (unsigned i = 0; transfer.is_load && i < bundle->span; i++)
        if (bundle->members[i])
            scl_widen_define(widener, bundle->members[i])[part].vector = LLVMBuildBitCast(
                widener->builder, transfer.fields[i], scl_widen_type(widener, LLVMTypeOf(bundle->members[i])), "");
}

void scl_widen_access(struct scl_widener *widener, LLVMValueRef access)
{
    const struct scl_bundle alone = {{access}, 1, 0}, *bundle = scl_map_get(&widener->bundles, access);
    if (!bundle)
        bundle = &alone;
    scl_widen_read_ahead(widener, access);
    if (access == bundle->members[bundle->leader])
        for (unsigned part = 0; part < scl_widen_form_count(widener, access); part++)
            emit_part(widener, bundle, part);
}
