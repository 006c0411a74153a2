/* Emits the accesses in which each lane has an address of its own. */
#include "compiler/vector/widen/memory_operation.h"

enum { WORD_BYTES = 4 };

struct scl_lane_offsets scl_memory_operation_offsets(const struct scl_memory_operation *operation, int64_t bytes)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMValueRef root = operation->address, offset = scl_emit_i64(unit, 0);
    struct scl_offset_term varying = {0};
    for (; !scl_shape_is_uniform(scl_widen_shape(widener, root)); root = LLVMGetOperand(root, 0)) {
        unsigned count = 0;
        if (!LLVMIsAGetElementPtrInst(root))
            return (struct scl_lane_offsets){0};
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
                return (struct scl_lane_offsets){0};
            else
                varying = terms[i];
        }
    }
    if (!varying.index)
        return (struct scl_lane_offsets){0};
    LLVMValueRef start = scl_emit_offset(unit, scl_widen_form(widener, root, operation->vector).base, offset);
    LLVMValueRef index = varying.index;
    if ((LLVMIsASExtInst(index) || (LLVMIsAZExtInst(index) && LLVMGetNNeg(index))) &&
        LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(index, 0))) == 8 * WORD_BYTES)
        index = LLVMGetOperand(index, 0);
    return (struct scl_lane_offsets){scl_memory_operation_offset(operation, start, bytes),
                                     scl_widen_vector(widener, index, operation->vector), varying.bytes};
}

static LLVMValueRef addresses_of(struct scl_unit *unit, struct scl_lane_offsets offsets)
{
    return LLVMBuildGEP2(unit->builder, scl_emit_bytes_type(unit, (uint64_t)offsets.scale_bytes), offsets.start,
                         &offsets.indices, 1, "");
}

/* Each lane's address, plus `bytes`. Where it can, this has the form that a gather takes: a scalar and one index. */
static LLVMValueRef lane_addresses(const struct scl_memory_operation *operation, int64_t bytes)
{
    struct scl_lane_offsets offsets = scl_memory_operation_offsets(operation, bytes);
    return offsets.start
               ? addresses_of(operation->widener->unit, offsets)
               : scl_memory_operation_offset(
                     operation, scl_widen_vector(operation->widener, operation->address, operation->vector), bytes);
}

static void move_each_lane(struct scl_memory_operation *operation, const LLVMValueRef *addresses)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    unsigned span = operation->span;
    LLVMTypeRef type = span == 1 ? operation->element : LLVMVectorType(operation->element, span);
    LLVMValueRef memory = operation->is_load ? LLVMGetPoison(scl_widen_type(widener, operation->element))
                                             : scl_widen_join_fields(widener, operation->fields, span);
    LLVMValueRef runs[SCL_MAX_LANES];
    for (unsigned k = 0; k < widener->lanes; k++) {
        LLVMValueRef lane = scl_emit_i64(unit, k);
        LLVMValueRef value = operation->is_load ? NULL
                             : span == 1        ? LLVMBuildExtractElement(widener->builder, memory, lane, "")
                                                : scl_emit_slice(unit, memory, span, k * span, 1);
        runs[k] = scl_memory_operation_move(operation, type, value, addresses[k], NULL);
        if (operation->is_load && span == 1)
            memory = scl_widen_insert(widener, memory, lane, runs[k]);
    }
    if (operation->is_load)
        scl_widen_split_fields(widener, span == 1 ? memory : scl_emit_concatenate(unit, runs, widener->lanes), span,
                               operation->fields);
}

void scl_memory_operation_spaced(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    LLVMValueRef base = scl_widen_form(widener, operation->address, operation->vector).base;
    LLVMValueRef addresses[SCL_MAX_LANES] = {0};
    for (unsigned k = 0; k < widener->lanes; k++)
        addresses[k] =
            scl_memory_operation_offset(operation, base, scl_widen_shape(widener, operation->address).stride * k);
    move_each_lane(operation, addresses);
}

/* There is no branch: inactive lanes are pointed at memory that does not matter. Without them, only the indices need to
 * leave their vector. */
static void move_lane_by_lane(struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_lane_offsets offsets =
        operation->mask ? (struct scl_lane_offsets){0} : scl_memory_operation_offsets(operation, 0);
    LLVMValueRef vector = offsets.start
                              ? offsets.indices
                              : scl_widen_safe_address(widener, lane_addresses(operation, 0), operation->mask);
    LLVMValueRef addresses[SCL_MAX_LANES] = {0};
    for (unsigned k = 0; k < widener->lanes; k++) {
        offsets.indices = LLVMBuildExtractElement(widener->builder, vector, scl_emit_i64(widener->unit, k), "");
        addresses[k] = offsets.start ? addresses_of(widener->unit, offsets) : offsets.indices;
    }
    move_each_lane(operation, addresses);
}

static LLVMValueRef gather_words(const struct scl_memory_operation *operation, LLVMValueRef addresses,
                                 LLVMValueRef skipped_bytes)
{
    struct scl_widener *widener = operation->widener;
    LLVMTypeRef words = LLVMTypeOf(skipped_bytes);
    return LLVMBuildLShr(widener->builder,
                         scl_memory_operation_move(operation, words, NULL, addresses, operation->mask),
                         LLVMBuildShl(widener->builder, skipped_bytes, scl_emit_integer(words, 3), ""), "");
}

/* Gathers a run that is shorter than a word. Each lane's word starts so far before it that the extra bytes lie in the
 * same aligned words as the run itself, so they can be read wherever it can. */
static LLVMValueRef gather_short_run(const struct scl_memory_operation *operation)
{
    struct scl_widener *widener = operation->widener;
    struct scl_unit *unit = widener->unit;
    LLVMBuilderRef builder = widener->builder;
    LLVMTypeRef words = scl_widen_type(widener, operation->element);
    LLVMValueRef addresses = lane_addresses(operation, 0), places;
    struct scl_lane_offsets offsets = scl_memory_operation_offsets(operation, 0);
    bool has_byte_indices = offsets.start && offsets.scale_bytes == 1 && LLVMTypeOf(offsets.indices) == words;
    if (has_byte_indices)
        places = LLVMBuildAdd(
            builder, offsets.indices,
            scl_emit_splat(unit, LLVMBuildPtrToInt(builder, offsets.start, operation->element, ""), widener->lanes),
            "");
    else
        places = LLVMBuildPtrToInt(builder, addresses, words, "");
    LLVMValueRef before =
        scl_emit_binary(unit, "llvm.umin", LLVMBuildAnd(builder, places, scl_emit_integer(words, WORD_BYTES - 1), ""),
                        scl_emit_integer(words, operation->spare_bytes));
    if (!has_byte_indices)
        return gather_words(operation, scl_emit_offset(unit, addresses, LLVMBuildNeg(builder, before, "")), before);
    /* The least indices must not wrap. */
    LLVMValueRef indices = offsets.indices;
    offsets.indices = scl_emit_binary(unit, "llvm.smin", LLVMBuildSub(builder, indices, before, ""), indices);
    return gather_words(operation, addresses_of(unit, offsets), LLVMBuildSub(builder, indices, offsets.indices, ""));
}

static LLVMValueRef gather_field(const struct scl_memory_operation *operation, unsigned field)
{
    LLVMTypeRef type = scl_widen_type(operation->widener, operation->element);
    int64_t bytes = (int64_t)field * operation->element_bytes;
    if (!operation->spare_bytes || field + 1 < operation->span)
        return scl_memory_operation_move(operation, type, operation->is_load ? NULL : operation->fields[field],
                                         lane_addresses(operation, bytes), operation->mask);
    return field == 0 ? gather_short_run(operation)
                      : gather_words(operation, lane_addresses(operation, bytes - operation->spare_bytes),
                                     scl_emit_integer(type, operation->spare_bytes));
}

void scl_memory_operation_scattered(struct scl_memory_operation *operation, enum scl_access_form form)
{
    bool is_affine = scl_widen_shape(operation->widener, operation->address).kind == SCL_SHAPE_AFFINE;
    if (form == SCL_ACCESS_PER_LANE)
        (is_affine && !operation->mask ? scl_memory_operation_spaced : move_lane_by_lane)(operation);
    for (unsigned i = 0; form == SCL_ACCESS_GATHER && i < operation->span; i++)
        operation->fields[i] = gather_field(operation, i);
}
