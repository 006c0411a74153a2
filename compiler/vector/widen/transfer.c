/* Emits contiguous, strided and scattered accesses. */
#include "compiler/vector/widen/transfer.h"

#include "compiler/ir/attribute.h"

#include <llvm-c/Target.h>

/* Reading this many times more than is wanted still beats a gather. */
enum { MAX_WASTE = 4 };

/* Whether a vector of the elements is laid out as an array of them is. */
static bool is_packed(const struct scl_transfer *transfer)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(transfer->widener->unit->module);
    return LLVMSizeOfTypeInBits(layout, transfer->element) == 8ULL * transfer->element_bytes;
}

bool scl_transfer_can_mask(const struct scl_transfer *transfer)
{
    unsigned least = transfer->widener->lowering->target.masked_element_bytes;
    return least && transfer->element_bytes >= least && transfer->element_bytes <= 8;
}

bool scl_transfer_is_block(const struct scl_transfer *transfer)
{
    struct scl_shape shape = scl_widen_shape(transfer->widener, transfer->address);
    int64_t step = shape.stride / transfer->element_bytes;
    if (shape.kind == SCL_SHAPE_VARYING || shape.stride % transfer->element_bytes || !is_packed(transfer))
        return false;
    if (step <= 0)
        return step == 0 ? transfer->is_load : step == -1;
    if (step > SCL_MAX_FIELDS || step > (int64_t)MAX_WASTE * transfer->span)
        return false;
    return transfer->is_load || step == transfer->span || scl_transfer_can_mask(transfer);
}

static LLVMValueRef offset_by(const struct scl_transfer *transfer, LLVMValueRef pointer, int64_t bytes)
{
    struct scl_unit *unit = transfer->widener->unit;
    return scl_emit_offset(unit, pointer, scl_emit_i64(unit, transfer->offset_bytes + bytes));
}

/* LLVM knows the size of a variable, and would take a load that passes its end for a load of something else. */
static bool may_be_variable(const struct scl_transfer *transfer)
{
    SCL_EACH_GLOBAL (variable, transfer->widener->unit->module)
        if (scl_inspect_space(variable) == SCL_SPACE_GLOBAL)
            return true;
    return scl_inspect_space(transfer->address) != SCL_SPACE_GLOBAL;
}

LLVMValueRef scl_transfer_needs_no_mask(const struct scl_transfer *transfer)
{
    struct scl_widener *widener = transfer->widener;
    struct scl_unit *unit = widener->unit;
    int64_t page_bytes = widener->lowering->target.page_bytes;
    int64_t bytes = scl_widen_shape(widener, transfer->address).stride * widener->lanes;
    if (!transfer->is_load || !page_bytes || bytes < 0 || bytes > SCL_MAX_ALIGNMENT || may_be_variable(transfer))
        return NULL;
    LLVMValueRef first = offset_by(transfer, scl_widen_form(widener, transfer->address, transfer->part).base, 0);
    first = LLVMBuildPtrToInt(widener->builder, first, scl_emit_int_type(unit, 64), "");
    LLVMValueRef in_page = LLVMBuildAnd(widener->builder, first, scl_emit_i64(unit, page_bytes - 1), "");
    return LLVMBuildICmp(widener->builder, LLVMIntULE, in_page, scl_emit_i64(unit, page_bytes - bytes), "");
}

/* Loads a vector of `type`, or stores `value`. `pointer` is one address, or with a vector of them this gathers. */
static LLVMValueRef move(const struct scl_transfer *transfer, LLVMTypeRef type, LLVMValueRef value,
                         LLVMValueRef pointer, LLVMValueRef mask)
{
    struct scl_unit *unit = transfer->widener->unit;
    bool scattered = scl_inspect_is(pointer, LLVMVectorTypeKind);
    if (!mask && !scattered)
        return value ? scl_emit_store(unit, value, pointer, transfer->alignment)
                     : scl_emit_load(unit, type, pointer, transfer->alignment);
    mask = scl_widen_mask_vector(transfer->widener, mask);
    LLVMValueRef call = value ? scl_emit_named(unit, scattered ? "llvm.masked.scatter" : "llvm.masked.store", NULL,
                                               (LLVMValueRef[]){value, pointer, mask}, 3)
                              : scl_emit_named(unit, scattered ? "llvm.masked.gather" : "llvm.masked.load", type,
                                               (LLVMValueRef[]){pointer, mask, LLVMConstNull(type)}, 3);
    scl_attribute_add(unit, call, value ? 2 : 1, "align", transfer->alignment);
    return call;
}

static LLVMValueRef reverse(struct scl_widener *widener, LLVMValueRef vector)
{
    return vector ? scl_emit_slice(widener->unit, vector, widener->lanes, widener->lanes - 1, -1U) : NULL;
}

/* The mask over memory: each lane's bit for each of its elements, and nothing for the gaps. */
static LLVMValueRef spread_mask(const struct scl_transfer *transfer, unsigned step)
{
    struct scl_widener *widener = transfer->widener;
    if (step == 1 || (!transfer->mask && (transfer->is_load || step == transfer->span)))
        return transfer->mask;
    unsigned count = step * widener->lanes;
    LLVMValueRef *picks = SCL_NEW(widener->unit, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = scl_emit_i32(widener->unit, i % step < transfer->span ? i / step : widener->lanes);
    LLVMValueRef mask = scl_widen_mask_vector(widener, transfer->mask);
    return LLVMBuildShuffleVector(widener->builder, mask, LLVMConstNull(LLVMTypeOf(mask)),
                                  LLVMConstVector(picks, count), "");
}

static void move_strided(struct scl_transfer *transfer, LLVMValueRef first, unsigned step)
{
    struct scl_widener *widener = transfer->widener;
    LLVMValueRef mask = NULL;
    if (scl_transfer_can_mask(transfer))
        mask = spread_mask(transfer, step);
    else
        first = scl_widen_safe_address(widener, first, transfer->mask);
    if (transfer->is_load) {
        /* The gap after the last lane may lie past the end of the buffer. */
        unsigned count = step * widener->lanes - (mask ? 0 : step - transfer->span);
        LLVMValueRef memory = move(transfer, LLVMVectorType(transfer->element, count), NULL, first, mask);
        scl_widen_split_fields(widener, memory, step, transfer->fields);
        return;
    }
    for (unsigned i = transfer->span; i < step; i++)
        transfer->fields[i] = LLVMGetPoison(LLVMTypeOf(transfer->fields[0]));
    move(transfer, NULL, scl_widen_join_fields(widener, transfer->fields, step), first, mask);
}

void scl_transfer_block(struct scl_transfer *transfer)
{
    struct scl_widener *widener = transfer->widener;
    int64_t stride = scl_widen_shape(widener, transfer->address).stride;
    LLVMValueRef base = scl_widen_form(widener, transfer->address, transfer->part).base;
    if (stride > 0) {
        move_strided(transfer, offset_by(transfer, base, 0), (unsigned)(stride / transfer->element_bytes));
    } else if (stride < 0) {
        LLVMValueRef moved =
            move(transfer, scl_widen_type(widener, transfer->element),
                 transfer->is_load ? NULL : reverse(widener, transfer->fields[0]),
                 offset_by(transfer, base, stride * (widener->lanes - 1)), reverse(widener, transfer->mask));
        if (transfer->is_load)
            transfer->fields[0] = reverse(widener, moved);
    } else {
        for (unsigned i = 0; i < transfer->span; i++) {
            LLVMValueRef pointer = offset_by(transfer, base, (int64_t)i * transfer->element_bytes);
            pointer = scl_widen_safe_address(widener, pointer, transfer->mask);
            transfer->fields[i] =
                scl_emit_splat(widener->unit, move(transfer, transfer->element, NULL, pointer, NULL), widener->lanes);
        }
    }
}

/* Each lane's address of one field. Where it can, this has the form that a gather takes: a scalar and one index. */
static LLVMValueRef lane_addresses(const struct scl_transfer *transfer, unsigned field)
{
    struct scl_widener *widener = transfer->widener;
    struct scl_unit *unit = widener->unit;
    int64_t field_bytes = (int64_t)field * transfer->element_bytes;
    LLVMValueRef whole = offset_by(transfer, scl_widen_vector(widener, transfer->address, transfer->part), field_bytes);
    LLVMValueRef root = transfer->address, offset = scl_emit_i64(unit, 0);
    struct scl_offset_term varying = {0};
    for (; !scl_shape_is_uniform(scl_widen_shape(widener, root)); root = LLVMGetOperand(root, 0)) {
        unsigned count = 0;
        if (!LLVMIsAGetElementPtrInst(root))
            return whole;
        const struct scl_offset_term *terms = scl_inspect_offsets(unit, root, &count);
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef index = terms[i].index ? terms[i].index : scl_emit_i64(unit, 1);
            if (scl_shape_is_uniform(scl_widen_shape(widener, index)))
                offset = LLVMBuildAdd(widener->builder, offset,
                                      LLVMBuildMul(widener->builder, scl_widen_extended(widener, index, transfer->part),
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
    LLVMValueRef start = scl_emit_offset(unit, scl_widen_form(widener, root, transfer->part).base, offset);
    LLVMValueRef index = scl_widen_vector(widener, varying.index, transfer->part);
    return LLVMBuildGEP2(widener->builder, scl_emit_bytes_type(unit, (uint64_t)varying.bytes),
                         offset_by(transfer, start, field_bytes), &index, 1, "");
}

/* One access for each lane, with no branch: inactive lanes are pointed at memory that does not matter. */
static void move_each_lane(struct scl_transfer *transfer)
{
    struct scl_widener *widener = transfer->widener;
    struct scl_unit *unit = widener->unit;
    struct scl_shape shape = scl_widen_shape(widener, transfer->address);
    unsigned span = transfer->span;
    LLVMTypeRef type = LLVMVectorType(transfer->element, span);
    LLVMValueRef base = shape.kind == SCL_SHAPE_LINEAR && !transfer->mask
                            ? scl_widen_form(widener, transfer->address, transfer->part).base
                            : NULL;
    LLVMValueRef pointers = base ? NULL : scl_widen_safe_address(widener, lane_addresses(transfer, 0), transfer->mask);
    LLVMValueRef memory = transfer->is_load ? LLVMGetPoison(scl_widen_type(widener, transfer->element))
                                            : scl_widen_join_fields(widener, transfer->fields, span);
    LLVMValueRef *runs = SCL_NEW(unit, LLVMValueRef, widener->lanes);
    for (unsigned k = 0; k < widener->lanes; k++) {
        LLVMValueRef lane = scl_emit_i64(unit, k);
        LLVMValueRef pointer = base ? offset_by(transfer, base, shape.stride * k)
                                    : LLVMBuildExtractElement(widener->builder, pointers, lane, "");
        if (!transfer->is_load)
            move(transfer, NULL,
                 span == 1 ? LLVMBuildExtractElement(widener->builder, memory, lane, "")
                           : scl_emit_slice(unit, memory, span, k * span, 1),
                 pointer, NULL);
        else if (span == 1)
            memory = scl_widen_insert(widener, memory, lane, move(transfer, transfer->element, NULL, pointer, NULL));
        else
            runs[k] = move(transfer, type, NULL, pointer, NULL);
    }
    if (transfer->is_load)
        scl_widen_split_fields(widener, span == 1 ? memory : scl_emit_concatenate(unit, runs, widener->lanes), span,
                               transfer->fields);
}

void scl_transfer_scattered(struct scl_transfer *transfer, bool is_rare)
{
    struct scl_widener *widener = transfer->widener;
    const struct scl_target *target = &widener->lowering->target;
    bool native = (transfer->is_load ? target->has_gather : target->has_scatter) && is_packed(transfer) &&
                  (transfer->element_bytes == 4 || transfer->element_bytes == 8);
    /* Addresses at fixed distances need no vector, and plain accesses then beat the CPU's gathers and scatters. */
    bool is_regular = scl_widen_shape(widener, transfer->address).kind == SCL_SHAPE_LINEAR && !transfer->mask &&
                      widener->lowering->variant->flags & SCL_VARIANT_OPTIMISED;
    if (!native || (!is_rare && (transfer->span > 2 || is_regular))) {
        move_each_lane(transfer);
        return;
    }
    for (unsigned i = 0; i < transfer->span; i++) {
        LLVMValueRef moved =
            move(transfer, scl_widen_type(widener, transfer->element), transfer->is_load ? NULL : transfer->fields[i],
                 lane_addresses(transfer, i), transfer->mask);
        if (transfer->is_load)
            transfer->fields[i] = moved;
    }
}
