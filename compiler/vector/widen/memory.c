/* Carries out the plan of an access: a memory operation for each vector, behind the tests that the plan asks for. */
#include "compiler/vector/widen/memory_operation.h"

#include <sys/param.h>

typedef void emitter(struct scl_memory_operation *operation);

static emitter run_planned_way;

/* Moves the fields packed in words of `word_bytes`, or with 0 as they are. */
static void run_as_words(struct scl_memory_operation *operation, unsigned word_bytes, emitter *run)
{
    if (!word_bytes) {
        run(operation);
        return;
    }
    struct scl_widener *widener = operation->widener;
    LLVMBuilderRef builder = widener->builder;
    unsigned bits = 8 * operation->element_bytes, per_word = word_bytes / operation->element_bytes;
    struct scl_memory_operation words = *operation;
    words.span = howmany(operation->span, per_word);
    /* The words of a block can all be read. */
    if (run != run_planned_way || operation->plan->is_scattered)
        words.spare_bytes = words.span * word_bytes - operation->span * operation->element_bytes;
    words.element_bytes = word_bytes;
    words.element = scl_emit_int_type(widener->unit, 8 * word_bytes);
    LLVMTypeRef narrow = scl_widen_type(widener, scl_emit_int_type(widener->unit, bits));
    LLVMValueRef fields[SCL_MAX_FIELDS];
    for (unsigned i = 0; !operation->is_load && i < operation->span; i++) {
        fields[i % per_word] = LLVMBuildBitCast(builder, operation->fields[i], narrow, "");
        if (i % per_word == per_word - 1)
            words.fields[i / per_word] = scl_widen_join_words(widener, fields, per_word);
    }
    run(&words);
    for (unsigned i = 0; operation->is_load && i < operation->span; i++) {
        if (i % per_word == 0)
            scl_widen_split_words(widener, words.fields[i / per_word], per_word, fields);
        operation->fields[i] =
            LLVMBuildBitCast(builder, fields[i % per_word], scl_widen_type(widener, operation->element), "");
    }
}

/* The quick way, under its own mask, if the condition holds when the kernel runs; otherwise the slower way. */
static void run_if(struct scl_memory_operation *operation, LLVMValueRef condition, emitter *quick,
                   LLVMValueRef quick_mask, emitter *otherwise)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBasicBlockRef after = scl_emit_block(unit, "moved");
    LLVMBasicBlockRef ways[2];
    ways[1] = scl_emit_block(unit, "scattered");
    ways[0] = scl_emit_block(unit, "block");
    scl_emit_likely_branch(unit, LLVMBuildFreeze(widener->builder, condition, ""), ways[0], ways[1]);

    struct scl_memory_operation block = *operation;
    block.mask = quick_mask;
    LLVMPositionBuilderAtEnd(widener->builder, ways[0]);
    quick(&block);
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

static const struct scl_access_way *scattered_way(const struct scl_access_plan *plan)
{
    return scl_access_is_block(plan->way.form) ? &plan->fallback : &plan->way;
}

static void run_without_window(struct scl_memory_operation *operation)
{
    scl_memory_operation_scattered(operation, scattered_way(operation->plan)->form);
}

static void run_scattered(struct scl_memory_operation *operation)
{
    unsigned vectors = scattered_way(operation->plan)->window_vectors;
    if (vectors)
        run_if(operation, scl_window_open(operation, vectors), scl_window_load, NULL, run_without_window);
    else
        run_without_window(operation);
}

static void run_last_resort(struct scl_memory_operation *operation)
{
    run_as_words(operation, operation->plan->fallback.word_bytes, run_scattered);
}

static void run_fallback(struct scl_memory_operation *operation)
{
    if (operation->plan->tries_two_pieces)
        run_if(operation, scl_pieces_find(operation), scl_pieces_move, NULL, run_last_resort);
    else
        run_last_resort(operation);
}

/* For a block with inactive lanes that the CPU cannot mask. */
static void run_within_page(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_form address = scl_widen_form(widener, operation->address, operation->vector);
    LLVMValueRef is_in_one_page =
        scl_widen_is_in_one_page(widener, scl_memory_operation_offset(operation, address.base, 0),
                                 scl_widen_shape(widener, operation->address).stride * widener->lanes);
    run_if(operation, scl_widen_both(widener, address.guard, is_in_one_page), scl_memory_operation_block,
           operation->mask, run_fallback);
}

static void run_masked_block(struct scl_memory_operation *operation)
{
    LLVMValueRef guard = scl_widen_form(operation->widener, operation->address, operation->vector).guard;
    if (operation->plan->is_guarded && guard)
        run_if(operation, guard, scl_memory_operation_block, operation->mask, run_fallback);
    else
        scl_memory_operation_block(operation);
}

static void run_planned_way(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    const struct scl_access_plan *plan = operation->plan;
    LLVMValueRef guard = scl_widen_form(widener, operation->address, operation->vector).guard;
    if (plan->tries_even_spacing)
        run_if(operation, scl_widen_both(widener, guard, scl_widen_all(widener, operation->mask)),
               scl_memory_operation_spaced, NULL, run_scattered);
    else if (!scl_access_is_block(plan->way.form))
        run_scattered(operation);
    else if (plan->needs_all_lanes || plan->prefers_all_lanes)
        run_if(operation, scl_widen_both(widener, guard, scl_widen_all(widener, operation->mask)),
               scl_memory_operation_block, NULL,
               plan->prefers_all_lanes ? run_masked_block
               : plan->loads_in_page   ? run_within_page
                                       : run_fallback);
    else
        run_masked_block(operation);
}

static void define_loaded(const struct scl_memory_operation *operation, LLVMValueRef load, LLVMValueRef field)
{
    struct scl_widener *widener = operation->widener;
    struct scl_form *form = &scl_widen_define(widener, load)[operation->vector];
    form->wide = LLVMBuildBitCast(widener->builder, field, scl_widen_type(widener, LLVMTypeOf(load)), "");
    if (scl_widen_shape(widener, load).kind != SCL_SHAPE_SPECULATIVE)
        return;
    /* Only a broadcast fills the first lane when that is inactive. */
    form->base = LLVMBuildExtractElement(widener->builder, form->wide, scl_emit_i64(widener->unit, 0), "");
    form->guard = operation->plan->way.form == SCL_ACCESS_BROADCAST
                      ? scl_widen_form(widener, operation->address, operation->vector).guard
                      : scl_emit_integer(scl_emit_int_type(widener->unit, 1), false);
}

static void emit_vector(struct scl_widener *widener, const struct scl_access_plan *plan, unsigned vector)
{
    const struct scl_interleaved_group *group = &plan->group;
    LLVMValueRef leader = group->members[group->leader];
    struct scl_memory_operation operation = {.widener = widener,
                                             .plan = plan,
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

    if (vector == 0 && plan->is_scattered)
        scl_vector_explain(widener->lowering, leader,
                           operation.is_load ? "gather: neighbouring work-items do not read neighbouring elements"
                                             : "scatter: neighbouring work-items do not write neighbouring elements");
    run_as_words(&operation, plan->way.word_bytes, run_planned_way);

    for (unsigned i = 0; operation.is_load && i < group->span; i++)
        if (group->members[i])
            define_loaded(&operation, group->members[i], operation.fields[i]);
}

static void prefetch(struct scl_widener *widener, LLVMValueRef access)
{
    /* Into the second-level cache: the first would lose the lines before they are used. */
    enum { FOR_READING = 0, SECOND_LEVEL = 2, DATA_CACHE = 1 };
    struct scl_unit *unit = widener->unit;
    const struct scl_distance *planned = scl_map_get(&widener->body->prefetches, access);
    if (!planned)
        return;
    LLVMValueRef address = scl_inspect_address(access), distance = scl_emit_i64(unit, (int64_t)planned->bytes);
    if (planned->factor)
        distance = LLVMBuildMul(widener->builder, scl_widen_extended(widener, planned->factor, 0), distance, "");
    for (unsigned vector = 0; vector < scl_widen_form_count(widener, address); vector++) {
        LLVMValueRef ahead = scl_emit_offset(unit, scl_widen_form(widener, address, vector).base, distance);
        for (int64_t at = 0; at < scl_widen_shape(widener, address).stride * widener->lanes; at += SCL_CACHE_LINE_BYTES)
            scl_emit_named(unit, "llvm.prefetch", NULL,
                           (LLVMValueRef[]){scl_emit_offset(unit, ahead, scl_emit_i64(unit, at)),
                                            scl_emit_i32(unit, FOR_READING), scl_emit_i32(unit, SECOND_LEVEL),
                                            scl_emit_i32(unit, DATA_CACHE)},
                           4);
    }
}

void scl_widen_access(struct scl_widener *widener, LLVMValueRef access)
{
    const struct scl_access_plan *plan = scl_map_get(&widener->body->accesses, access);
    prefetch(widener, access);
    if (access == plan->group.members[plan->group.leader])
        for (unsigned vector = 0; vector < scl_widen_form_count(widener, access); vector++)
            emit_vector(widener, plan, vector);
}
