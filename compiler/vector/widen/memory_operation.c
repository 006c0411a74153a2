/* Emits the accesses that move one block of memory. */
#include "compiler/vector/widen/memory_operation.h"

#include "compiler/ir/attribute.h"

LLVMValueRef scl_memory_operation_offset(const struct scl_memory_operation *operation, LLVMValueRef pointer,
                                         int64_t bytes)
{
    struct scl_unit *unit = operation->widener->unit;
    return scl_emit_offset(unit, pointer, scl_emit_i64(unit, operation->offset_bytes + bytes));
}

LLVMValueRef scl_widen_is_in_one_page(struct scl_widener *widener, LLVMValueRef start, int64_t bytes)
{
    struct scl_unit *unit = widener->unit;
    int64_t page_bytes = widener->lowering->target.page_bytes;
    LLVMValueRef first = LLVMBuildPtrToInt(widener->builder, start, scl_emit_int_type(unit, 64), "");
    LLVMValueRef in_page = LLVMBuildAnd(widener->builder, first, scl_emit_i64(unit, page_bytes - 1), "");
    return LLVMBuildICmp(widener->builder, LLVMIntULE, in_page, scl_emit_i64(unit, page_bytes - bytes), "");
}

LLVMValueRef scl_memory_operation_move(const struct scl_memory_operation *operation, LLVMTypeRef type,
                                       LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask)
{
    struct scl_unit *unit = operation->widener->unit;
    bool scattered = scl_inspect_is(pointer, LLVMVectorTypeKind);
    if (!mask && !scattered)
        return value ? scl_emit_store(unit, value, pointer, operation->alignment)
                     : scl_emit_load(unit, type, pointer, operation->alignment);
    mask = scl_widen_mask_vector(operation->widener, mask);
    LLVMValueRef call = value ? scl_emit_named(unit, scattered ? "llvm.masked.scatter" : "llvm.masked.store", NULL,
                                               (LLVMValueRef[]){value, pointer, mask}, 3)
                              : scl_emit_named(unit, scattered ? "llvm.masked.gather" : "llvm.masked.load", type,
                                               (LLVMValueRef[]){pointer, mask, LLVMConstNull(type)}, 3);
    scl_attribute_add(unit, call, value ? 2 : 1, "align", operation->alignment);
    return call;
}

static LLVMValueRef reverse(struct scl_widener *widener, LLVMValueRef wide)
{
    return wide ? scl_emit_slice(widener->unit, wide, widener->lanes, widener->lanes - 1, -1U) : NULL;
}

/* The mask over memory: each lane's bit for each of its elements, and nothing for the gaps. */
static LLVMValueRef spread_mask(const struct scl_memory_operation *operation, unsigned step)
{
    struct scl_widener *widener = operation->widener;
    if (step == 1 || (!operation->mask && (operation->is_load || step == operation->span)))
        return operation->mask;
    unsigned count = step * widener->lanes;
    LLVMValueRef *picks = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = scl_emit_i32(widener->unit, i % step < operation->span ? i / step : widener->lanes);
    LLVMValueRef mask = scl_widen_mask_vector(widener, operation->mask);
    return LLVMBuildShuffleVector(widener->builder, mask, LLVMConstNull(LLVMTypeOf(mask)),
                                  LLVMConstVector(picks, count), "");
}

/* The gap after the last lane may lie past the end of the buffer, so the last piece starts that much earlier. */
static LLVMValueRef load_without_last_gap(const struct scl_memory_operation *operation, LLVMValueRef first,
                                          unsigned step)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    unsigned total = step * widener->lanes, gap = step - operation->span;
    unsigned count =
        8 * widener->lanes * operation->element_bytes >= widener->lowering->target.vector_bits && gap < widener->lanes
            ? step
            : 2;
    unsigned length = total / count;
    LLVMValueRef pieces[SCL_MAX_FIELDS];
    for (unsigned i = 0; i < count; i++) {
        unsigned early = i + 1 < count ? 0 : gap;
        LLVMValueRef start =
            scl_emit_offset(unit, first, scl_emit_i64(unit, (int64_t)(i * length - early) * operation->element_bytes));
        pieces[i] = scl_memory_operation_move(operation, LLVMVectorType(operation->element, length), NULL, start, NULL);
        pieces[i] = scl_emit_slice(unit, pieces[i], length, early, 1);
    }
    return scl_emit_concatenate(unit, pieces, count);
}

static LLVMValueRef load_strided(const struct scl_memory_operation *operation, LLVMValueRef first, unsigned step,
                                 LLVMValueRef mask)
{
    bool has_room = scl_inspect_space(first) == SCL_SPACE_LOCAL &&
                    (step - operation->span) * operation->element_bytes <= SCL_LOCAL_SLACK_BYTES;
    if (!mask && step > operation->span && !has_room)
        return load_without_last_gap(operation, first, step);
    return scl_memory_operation_move(operation, LLVMVectorType(operation->element, step * operation->widener->lanes),
                                     NULL, first, mask);
}

static void move_strided(struct scl_memory_operation *operation, LLVMValueRef first, unsigned step)
{
    struct scl_widener *widener = operation->widener;
    LLVMValueRef mask = NULL;
    if (operation->plan->can_mask)
        mask = spread_mask(operation, step);
    else
        first = scl_widen_safe_address(widener, first, operation->mask);
    if (operation->is_load) {
        scl_widen_split_fields(widener, load_strided(operation, first, step, mask), step, operation->fields);
        return;
    }
    /* Narrow elements are gathered in words, which an inactive neighbour's poison must not spoil. */
    if (operation->mask && !mask && !operation->plan->blends)
        operation->fields[0] = LLVMBuildFreeze(widener->builder, operation->fields[0], "");
    if (operation->mask && operation->plan->blends)
        operation->fields[0] =
            scl_widen_blend(widener, operation->mask, operation->fields[0],
                            scl_memory_operation_move(operation, LLVMTypeOf(operation->fields[0]), NULL, first, NULL));
    for (unsigned i = operation->span; i < step; i++)
        operation->fields[i] = LLVMGetPoison(LLVMTypeOf(operation->fields[0]));
    scl_memory_operation_move(operation, NULL, scl_widen_join_fields(widener, operation->fields, step), first, mask);
}

void scl_memory_operation_block_at(struct scl_memory_operation *operation, LLVMValueRef base)
{
    struct scl_widener *widener = operation->widener;
    int64_t stride = scl_widen_shape(widener, operation->address).stride;
    enum scl_access_form form = operation->plan->way.form;
    if (form == SCL_ACCESS_CONSECUTIVE || form == SCL_ACCESS_STRIDED) {
        move_strided(operation, scl_memory_operation_offset(operation, base, 0),
                     (unsigned)(stride / operation->element_bytes));
    } else if (form == SCL_ACCESS_REVERSED) {
        struct scl_memory_operation reversed = *operation;
        reversed.mask = reverse(widener, operation->mask);
        for (unsigned i = 0; !operation->is_load && i < operation->span; i++)
            reversed.fields[i] = reverse(widener, operation->fields[i]);
        move_strided(&reversed, scl_memory_operation_offset(operation, base, stride * (widener->lanes - 1)),
                     (unsigned)(-stride / operation->element_bytes));
        for (unsigned i = 0; operation->is_load && i < operation->span; i++)
            operation->fields[i] = reverse(widener, reversed.fields[i]);
    } else {
        for (unsigned i = 0; i < operation->span; i++) {
            LLVMValueRef pointer = scl_memory_operation_offset(operation, base, (int64_t)i * operation->element_bytes);
            pointer = scl_widen_safe_address(widener, pointer, operation->mask);
            operation->fields[i] = scl_emit_splat(
                widener->unit, scl_memory_operation_move(operation, operation->element, NULL, pointer, NULL),
                widener->lanes);
        }
    }
}

void scl_memory_operation_block(struct scl_memory_operation *operation)
{
    scl_memory_operation_block_at(operation,
                                  scl_widen_form(operation->widener, operation->address, operation->vector).base);
}
