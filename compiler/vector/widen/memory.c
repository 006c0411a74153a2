/* Turns a bundle of loads or stores into a transfer for each vector, and picks the kind of transfer. */
#include "compiler/vector/widen/memory_operation.h"

/* The size of the words that a transfer is best made of, or 0. */
static unsigned best_word_bytes(const struct scl_memory_operation *operation, bool is_block)
{
    unsigned bytes = operation->span * operation->element_bytes;
    if ((operation->span == 2 || operation->span == 4) && bytes <= (is_block ? 4 : 8))
        return bytes;
    return !is_block && operation->element_bytes < 4 && bytes % 4 == 0 && operation->span >= 8 ? 4 : 0;
}

/* Fields that fill words move as those words: shifts are cheaper than the shuffles of a uchar4, and than the second
 * gather of a float2. */
static void run_as_words(struct scl_memory_operation *operation, bool is_block,
                         void (*run)(struct scl_memory_operation *))
{
    unsigned word_bytes = best_word_bytes(operation, is_block);
    if (!word_bytes) {
        run(operation);
        return;
    }
    struct scl_widener *widener = operation->widener;
    LLVMBuilderRef builder = widener->builder;
    unsigned bits = 8 * operation->element_bytes, per_word = word_bytes / operation->element_bytes;
    struct scl_memory_operation words = *operation;
    words.span /= per_word;
    words.element_bytes = word_bytes;
    words.element = scl_emit_int_type(widener->unit, 8 * word_bytes);
    LLVMTypeRef wide = scl_widen_type(widener, words.element);
    LLVMTypeRef narrow = scl_widen_type(widener, scl_emit_int_type(widener->unit, bits));
    for (unsigned i = 0; !operation->is_load && i < operation->span; i++) {
        /* One unset field must not spoil the others. */
        LLVMValueRef field = LLVMBuildFreeze(builder, LLVMBuildBitCast(builder, operation->fields[i], narrow, ""), "");
        field = LLVMBuildShl(builder, LLVMBuildZExt(builder, field, wide, ""),
                             scl_emit_integer(wide, (int64_t)(i % per_word) * bits), "");
        words.fields[i / per_word] = i % per_word ? LLVMBuildOr(builder, field, words.fields[i / per_word], "") : field;
    }
    run(&words);
    for (unsigned i = 0; operation->is_load && i < operation->span; i++) {
        LLVMValueRef field = LLVMBuildLShr(builder, words.fields[i / per_word],
                                           scl_emit_integer(wide, (int64_t)(i % per_word) * bits), "");
        operation->fields[i] = LLVMBuildBitCast(builder, LLVMBuildTrunc(builder, field, narrow, ""),
                                                scl_widen_type(widener, operation->element), "");
    }
}

/* A block if the condition holds when the kernel runs; otherwise the slower way. */
static void transfer_if(struct scl_memory_operation *operation, LLVMValueRef condition, LLVMValueRef block_mask,
                        void (*otherwise)(struct scl_memory_operation *))
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBasicBlockRef after = scl_emit_block(unit, "moved");
    LLVMBasicBlockRef ways[2];
    ways[1] = scl_emit_block(unit, "scattered");
    ways[0] = scl_emit_block(unit, "block");
    scl_emit_likely_branch(unit, LLVMBuildFreeze(widener->builder, condition, ""), ways[0], ways[1]);

    struct scl_memory_operation block = *operation;
    block.mask = block_mask;
    LLVMPositionBuilderAtEnd(widener->builder, ways[0]);
    scl_memory_operation_block(&block);
    LLVMBuildBr(widener->builder, after);
    LLVMPositionBuilderAtEnd(widener->builder, ways[1]);
    otherwise(operation);
    ways[1] = LLVMGetInsertBlock(widener->builder);
    LLVMBuildBr(widener->builder, after);

    LLVMPositionBuilderAtEnd(widener->builder, after);
    for (unsigned i = 0; operation->is_load && i < operation->span; i++) {
        LLVMValueRef phi = LLVMBuildPhi(widener->builder, LLVMTypeOf(block.fields[i]), "");
        LLVMAddIncoming(phi, (LLVMValueRef[]){block.fields[i], operation->fields[i]}, ways, 2);
        operation->fields[i] = phi;
    }
}

static void scatter_rarely(struct scl_memory_operation *operation)
{
    scl_memory_operation_scattered(operation, true);
}

static void run_lane_by_lane(struct scl_memory_operation *operation)
{
    run_as_words(operation, false, scatter_rarely);
}

/* For a block with inactive lanes that the CPU cannot mask. */
static void run_partly_active(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    LLVMValueRef guard = scl_widen_form(widener, operation->address, operation->vector).guard;
    LLVMValueRef is_harmless = scl_memory_operation_needs_no_mask(operation);
    if (is_harmless)
        transfer_if(operation, scl_widen_both(widener, guard, is_harmless), operation->mask, run_lane_by_lane);
    else
        run_lane_by_lane(operation);
}

static void run_transfer(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    if (!scl_memory_operation_is_block(operation)) {
        scl_memory_operation_scattered(operation, false);
        return;
    }
    LLVMValueRef guard = scl_widen_form(widener, operation->address, operation->vector).guard, mask = operation->mask;
    if (mask && !scl_memory_operation_can_mask(operation) && scl_widen_shape(widener, operation->address).stride)
        transfer_if(operation, scl_widen_both(widener, guard, scl_widen_all(widener, mask)), NULL, run_partly_active);
    else if (guard)
        transfer_if(operation, guard, mask, run_lane_by_lane);
    else
        scl_memory_operation_block(operation);
}

static void emit_vector(struct scl_widener *widener, const struct scl_interleaved_group *group, unsigned vector)
{
    LLVMValueRef leader = group->members[group->leader];
    struct scl_memory_operation operation = {.widener = widener,
                                             .is_load = LLVMIsALoadInst(leader),
                                             .vector = vector,
                                             .mask = scl_widen_mask_for(widener, leader, vector),
                                             .address = scl_inspect_address(leader),
                                             .element = scl_inspect_accessed_type(leader),
                                             .span = group->span};
    operation.element_bytes = (unsigned)scl_inspect_bytes(widener->unit, operation.element);
    operation.offset_bytes = -(int64_t)group->leader * operation.element_bytes;
    operation.alignment = LLVMGetAlignment(leader) >= operation.element_bytes && operation.element_bytes <= 8
                              ? operation.element_bytes
                              : 1;
    for (unsigned i = 0; !operation.is_load && i < group->span; i++)
        operation.fields[i] =
            LLVMBuildBitCast(widener->builder, scl_widen_vector(widener, LLVMGetOperand(group->members[i], 0), vector),
                             scl_widen_type(widener, operation.element), "");

    if (vector == 0 && !scl_memory_operation_is_block(&operation))
        scl_vector_explain(widener->lowering, leader,
                           operation.is_load ? "gather: neighbouring work-items do not read neighbouring elements"
                                             : "scatter: neighbouring work-items do not write neighbouring elements");
    run_as_words(&operation, scl_memory_operation_is_block(&operation), run_transfer);

    for (unsigned i = 0; operation.is_load && i < group->span; i++)
        if (group->members[i])
            scl_widen_define(widener, group->members[i])[vector].wide = LLVMBuildBitCast(
                widener->builder, operation.fields[i], scl_widen_type(widener, LLVMTypeOf(group->members[i])), "");
}

void scl_widen_access(struct scl_widener *widener, LLVMValueRef access)
{
    const struct scl_interleaved_group alone = {{access}, 1, 0}, *group = scl_map_get(&widener->groups, access);
    if (!group)
        group = &alone;
    scl_widen_prefetch(widener, access);
    if (access == group->members[group->leader])
        for (unsigned vector = 0; vector < scl_widen_form_count(widener, access); vector++)
            emit_vector(widener, group, vector);
}
