/* Loads through a *window*: a vector or two from the first lane's address, from which each lane then picks its words.
 *
 * That serves lanes that read near each other, but not evenly: at a clamped border, or in a scaled picture.
 */
#include "compiler/vector/widen/memory_operation.h"

enum { WORD_BYTES = 4 };

static unsigned run_bytes(const struct scl_memory_operation *operation)
{
    return operation->span * operation->element_bytes - operation->spare_bytes;
}

LLVMValueRef scl_window_open(struct scl_memory_operation *operation, unsigned vectors)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    struct scl_lane_offsets offsets = scl_memory_operation_offsets(operation, 0);
    LLVMValueRef indices = LLVMBuildFreeze(builder, offsets.indices, "");
    LLVMValueRef first = LLVMBuildExtractElement(builder, indices, scl_emit_i64(unit, 0), "");
    LLVMValueRef steps = LLVMBuildSub(builder, indices, scl_emit_splat(unit, first, widener->lanes), "");
    int64_t bytes = (int64_t)vectors * widener->lanes * WORD_BYTES;
    int64_t most_steps = (bytes - run_bytes(operation)) / offsets.scale_bytes;
    LLVMTypeRef words = scl_widen_type(widener, scl_emit_int_type(unit, 8 * WORD_BYTES));
    operation->window = (struct scl_window){
        LLVMBuildGEP2(builder, scl_emit_bytes_type(unit, (uint64_t)offsets.scale_bytes), offsets.start, &first, 1, ""),
        LLVMBuildMul(builder, LLVMBuildTruncOrBitCast(builder, steps, words, ""),
                     scl_emit_integer(words, offsets.scale_bytes), ""),
        vectors};

    LLVMValueRef strays =
        LLVMBuildICmp(builder, LLVMIntUGT, steps, scl_emit_integer(LLVMTypeOf(steps), most_steps), "");
    LLVMValueRef fits =
        LLVMBuildNot(builder, scl_widen_any(widener, scl_widen_both(widener, operation->mask, strays)), "");
    LLVMValueRef last = LLVMBuildAdd(builder, first, scl_emit_integer(LLVMTypeOf(first), most_steps), "");
    fits = LLVMBuildAnd(builder, fits, LLVMBuildICmp(builder, LLVMIntSLE, first, last, ""), "");
    /* The page can be read because an active lane reads it. */
    fits = LLVMBuildAnd(builder, fits, scl_widen_is_in_one_page(widener, operation->window.start, bytes), "");
    return operation->mask ? scl_widen_both(widener, scl_widen_any(widener, operation->mask), fits) : fits;
}

static LLVMValueRef pick(const struct scl_memory_operation *operation, const LLVMValueRef *contents,
                         LLVMValueRef places)
{
    struct scl_widener *widener = operation->widener;
    LLVMTypeRef words = LLVMTypeOf(places);
    struct scl_permute permute = widener->lowering->target.permute;
    LLVMValueRef picked[2] = {0};
    for (unsigned i = 0; i < operation->window.vectors; i += permute.vectors)
        picked[i] = scl_emit_named(widener->unit, permute.name, words,
                                   (LLVMValueRef[]){contents[i], places, contents[operation->window.vectors - 1]},
                                   1 + permute.vectors);
    if (!picked[1])
        return picked[0];
    LLVMValueRef is_second =
        LLVMBuildICmp(widener->builder, LLVMIntSGE, places, scl_emit_integer(words, widener->lanes), "");
    return LLVMBuildSelect(widener->builder, is_second, picked[1], picked[0], "");
}

void scl_window_load(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    const struct scl_window *window = &operation->window;
    LLVMTypeRef words = LLVMTypeOf(window->offsets);
    LLVMValueRef contents[2] = {0};
    /* Beyond the object, LLVM may take the bytes for poison. */
    for (unsigned i = 0; i < window->vectors; i++) {
        LLVMValueRef start =
            scl_emit_offset(unit, window->start, scl_emit_i64(unit, (int64_t)i * widener->lanes * WORD_BYTES));
        contents[i] = LLVMBuildFreeze(builder, scl_emit_load(unit, words, start, 1), "");
    }
    LLVMValueRef places = LLVMBuildLShr(builder, window->offsets, scl_emit_integer(words, 2), "");
    LLVMValueRef bits = LLVMBuildShl(builder, window->offsets, scl_emit_integer(words, 3), "");
    LLVMValueRef low = pick(operation, contents, places);
    for (unsigned i = 0; i < operation->span; i++) {
        LLVMValueRef next =
            pick(operation, contents, LLVMBuildAdd(builder, places, scl_emit_integer(words, i + 1), ""));
        LLVMValueRef parts[] = {run_bytes(operation) == 1 ? LLVMConstNull(words) : next, low, bits};
        operation->fields[i] = LLVMBuildBitCast(builder, scl_emit_named(unit, "llvm.fshr", words, parts, 3),
                                                scl_widen_type(widener, operation->element), "");
        low = next;
    }
}
