/* Emits contiguous, strided and scattered accesses. */
#include "compiler/vector/widen/memory_operation.h"

#include "compiler/ir/attribute.h"

static LLVMValueRef offset_by(const struct scl_memory_operation *operation, LLVMValueRef pointer, int64_t bytes)
{
    struct scl_unit *unit = operation->widener->unit;
    return scl_emit_offset(unit, pointer, scl_emit_i64(unit, operation->offset_bytes + bytes));
}

LLVMValueRef scl_memory_operation_in_one_page(const struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    int64_t page_bytes = widener->lowering->target.page_bytes;
    int64_t bytes = scl_widen_shape(widener, operation->address).stride * widener->lanes;
    LLVMValueRef first = offset_by(operation, scl_widen_form(widener, operation->address, operation->vector).base, 0);
    first = LLVMBuildPtrToInt(widener->builder, first, scl_emit_int_type(unit, 64), "");
    LLVMValueRef in_page = LLVMBuildAnd(widener->builder, first, scl_emit_i64(unit, page_bytes - 1), "");
    return LLVMBuildICmp(widener->builder, LLVMIntULE, in_page, scl_emit_i64(unit, page_bytes - bytes), "");
}

/* Loads a vector of `type`, or stores `value`. `pointer` is one address, or with a vector of them this gathers. */
static LLVMValueRef move(const struct scl_memory_operation *operation, LLVMTypeRef type, LLVMValueRef value,
                         LLVMValueRef pointer, LLVMValueRef mask)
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

static void move_strided(struct scl_memory_operation *operation, LLVMValueRef first, unsigned step)
{
    struct scl_widener *widener = operation->widener;
    LLVMValueRef mask = NULL;
    if (operation->plan->can_mask)
        mask = spread_mask(operation, step);
    else
        first = scl_widen_safe_address(widener, first, operation->mask);
    if (operation->is_load) {
        /* The gap after the last lane may lie past the end of the buffer. */
        unsigned count = step * widener->lanes - (mask ? 0 : step - operation->span);
        LLVMValueRef memory = move(operation, LLVMVectorType(operation->element, count), NULL, first, mask);
        scl_widen_split_fields(widener, memory, step, operation->fields);
        return;
    }
    for (unsigned i = operation->span; i < step; i++)
        operation->fields[i] = LLVMGetPoison(LLVMTypeOf(operation->fields[0]));
    move(operation, NULL, scl_widen_join_fields(widener, operation->fields, step), first, mask);
}

void scl_memory_operation_block(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    int64_t stride = scl_widen_shape(widener, operation->address).stride;
    LLVMValueRef base = scl_widen_form(widener, operation->address, operation->vector).base;
    enum scl_access_form form = operation->plan->way.form;
    if (form == SCL_ACCESS_CONSECUTIVE || form == SCL_ACCESS_STRIDED) {
        move_strided(operation, offset_by(operation, base, 0), (unsigned)(stride / operation->element_bytes));
    } else if (form == SCL_ACCESS_REVERSED) {
        LLVMValueRef moved =
            move(operation, scl_widen_type(widener, operation->element),
                 operation->is_load ? NULL : reverse(widener, operation->fields[0]),
                 offset_by(operation, base, stride * (widener->lanes - 1)), reverse(widener, operation->mask));
        if (operation->is_load)
            operation->fields[0] = reverse(widener, moved);
    } else {
        for (unsigned i = 0; i < operation->span; i++) {
            LLVMValueRef pointer = offset_by(operation, base, (int64_t)i * operation->element_bytes);
            pointer = scl_widen_safe_address(widener, pointer, operation->mask);
            operation->fields[i] =
                scl_emit_splat(widener->unit, move(operation, operation->element, NULL, pointer, NULL), widener->lanes);
        }
    }
}

/* Each lane's address of one field. Where it can, this has the form that a gather takes: a scalar and one index. */
static LLVMValueRef lane_addresses(const struct scl_memory_operation *operation, unsigned field)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    int64_t field_bytes = (int64_t)field * operation->element_bytes;
    LLVMValueRef whole =
        offset_by(operation, scl_widen_vector(widener, operation->address, operation->vector), field_bytes);
    LLVMValueRef root = operation->address, offset = scl_emit_i64(unit, 0);
    struct scl_offset_term varying = {0};
    for (; !scl_shape_is_uniform(scl_widen_shape(widener, root)); root = LLVMGetOperand(root, 0)) {
        unsigned count = 0;
        if (!LLVMIsAGetElementPtrInst(root))
            return whole;
        const struct scl_offset_term *terms = scl_inspect_offsets(unit, root, &count);
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef index = terms[i].index ? terms[i].index : scl_emit_i64(unit, 1);
            if (scl_shape_is_uniform(scl_widen_shape(widener, index)))
                offset =
                    LLVMBuildAdd(widener->builder, offset,
                                 LLVMBuildMul(widener->builder, scl_widen_extended(widener, index, operation->vector),
                                              scl_emit_i64(unit, terms[i].bytes), ""),
                                 "");
            else if (varying.index)
                return whole;
            else
                varying = terms[i];
        }
    }
    if (!varying.index)
        return whole;
    LLVMValueRef start = scl_emit_offset(unit, scl_widen_form(widener, root, operation->vector).base, offset);
    LLVMValueRef index = scl_widen_vector(widener, varying.index, operation->vector);
    return LLVMBuildGEP2(widener->builder, scl_emit_bytes_type(unit, (uint64_t)varying.bytes),
                         offset_by(operation, start, field_bytes), &index, 1, "");
}

/* One access for each lane, with no branch: inactive lanes are pointed at memory that does not matter. */
static void move_each_lane(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    struct scl_shape shape = scl_widen_shape(widener, operation->address);
    unsigned span = operation->span;
    LLVMTypeRef type = LLVMVectorType(operation->element, span);
    LLVMValueRef base = shape.kind == SCL_SHAPE_AFFINE && !operation->mask
                            ? scl_widen_form(widener, operation->address, operation->vector).base
                            : NULL;
    LLVMValueRef pointers =
        base ? NULL : scl_widen_safe_address(widener, lane_addresses(operation, 0), operation->mask);
    LLVMValueRef memory = operation->is_load ? LLVMGetPoison(scl_widen_type(widener, operation->element))
                                             : scl_widen_join_fields(widener, operation->fields, span);
    LLVMValueRef *runs = SCL_NEW(unit, LLVMValueRef, widener->lanes);
    for (unsigned k = 0; k < widener->lanes; k++) {
        LLVMValueRef lane = scl_emit_i64(unit, k);
        LLVMValueRef pointer = base ? offset_by(operation, base, shape.stride * k)
                                    : LLVMBuildExtractElement(widener->builder, pointers, lane, "");
        if (!operation->is_load)
            move(operation, NULL,
                 span == 1 ? LLVMBuildExtractElement(widener->builder, memory, lane, "")
                           : scl_emit_slice(unit, memory, span, k * span, 1),
                 pointer, NULL);
        else if (span == 1)
            memory = scl_widen_insert(widener, memory, lane, move(operation, operation->element, NULL, pointer, NULL));
        else
            runs[k] = move(operation, type, NULL, pointer, NULL);
    }
    if (operation->is_load)
        scl_widen_split_fields(widener, span == 1 ? memory : scl_emit_concatenate(unit, runs, widener->lanes), span,
                               operation->fields);
}

void scl_memory_operation_scattered(struct scl_memory_operation *operation, enum scl_access_form form)
{
    struct scl_widener *widener = operation->widener;
    if (form == SCL_ACCESS_PER_LANE) {
        move_each_lane(operation);
        return;
    }
    for (unsigned i = 0; i < operation->span; i++) {
        LLVMValueRef moved =
            move(operation, scl_widen_type(widener, operation->element),
                 operation->is_load ? NULL : operation->fields[i], lane_addresses(operation, i), operation->mask);
        if (operation->is_load)
            operation->fields[i] = moved;
    }
}
