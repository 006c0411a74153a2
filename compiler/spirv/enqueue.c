/* Device-side enqueue. Clang passes a block as a kernel and a *literal*, which starts with its size and alignment.
 * SPIR-V passes a function and bytes of any form. So those bytes are copied behind such a header, and the function is
 * wrapped in a kernel that skips it. */
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

/* The size, the alignment, and a pointer that only a direct call of the block would use. */
enum { HEADER_BYTES = 16, LARGEST_BLOCK_BYTES = 1 << 24 };

struct block {
    LLVMValueRef kernel, literal;
};

static LLVMValueRef to_generic(struct scl_spirv_reader *reader, LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(reader->builder, pointer, scl_emit_pointer_type(reader->unit, SCL_SPACE_GENERIC), "");
}

static LLVMValueRef wrap(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *body, int64_t skip_bytes)
{
    struct scl_unit *unit = reader->unit;
    unsigned count = LLVMCountParams(body->value);
    LLVMTypeRef *types = SCL_NEW(unit, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = scl_emit_pointer_type(unit, i ? SCL_SPACE_LOCAL : SCL_SPACE_GENERIC);
    /* Modules that are linked must not share this name. */
    const char *name = scl_unit_format(unit, "__%s_%zu_block_invoke_kernel", body->name ? body->name : "unnamed",
                                       reader->at->offset_words);
    LLVMValueRef kernel = scl_spirv_add_function(
        reader, name, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count, false));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMSetLinkage(kernel, LLVMInternalLinkage);

    LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(reader->builder);
    LLVMPositionBuilderAtEnd(reader->builder, LLVMAppendBasicBlockInContext(unit->context, kernel, ""));
    LLVMValueRef *arguments = SCL_NEW(unit, LLVMValueRef, count);
    LLVMGetParams(kernel, arguments);
    arguments[0] =
        LLVMBuildPointerCast(reader->builder, scl_emit_offset(unit, arguments[0], scl_emit_i64(unit, skip_bytes)),
                             LLVMTypeOf(LLVMGetParam(body->value, 0)), "");
    scl_spirv_call_function(reader, body->value, arguments);
    LLVMBuildRetVoid(reader->builder);
    LLVMPositionBuilderAtEnd(reader->builder, block);
    LLVMSetCurrentDebugLocation2(reader->builder, location);
    return kernel;
}

/* From the operands Invoke, Param, Param Size and Param Align. */
static struct block block_at(struct scl_spirv_reader *reader, unsigned first)
{
    struct scl_unit *unit = reader->unit;
    const struct scl_spirv_instruction *body = scl_spirv_operand(reader, first);
    if (body->opcode != SpvOpFunction || !body->value || !LLVMCountParams(body->value) ||
        !scl_inspect_is(LLVMGetParam(body->value, 0), LLVMPointerTypeKind))
        scl_spirv_refuse(reader, "operand %u must be a function whose first parameter is a pointer", first + 1);
    uint64_t bytes = scl_spirv_constant(reader, scl_spirv_literal(reader, first + 2));
    unsigned own = scl_spirv_alignment((uint32_t)scl_spirv_constant(reader, scl_spirv_literal(reader, first + 3)));
    if (bytes > LARGEST_BLOCK_BYTES || own > LARGEST_BLOCK_BYTES)
        scl_spirv_refuse(reader, "the block's parameter is too large");
    unsigned alignment = own > HEADER_BYTES ? own : HEADER_BYTES;

    LLVMValueRef literal = scl_emit_variable(unit, scl_emit_bytes_type(unit, alignment + bytes));
    LLVMSetAlignment(literal, alignment);
    LLVMBuildMemSet(reader->builder, literal, scl_emit_integer(scl_emit_int_type(unit, 8), 0),
                    scl_emit_i64(unit, alignment), alignment);
    scl_emit_store(unit, scl_emit_i32(unit, (int64_t)(alignment + bytes)), literal, 4);
    scl_emit_store(unit, scl_emit_i32(unit, alignment), scl_emit_offset(unit, literal, scl_emit_i64(unit, 4)), 4);
    LLVMBuildMemCpy(reader->builder, scl_emit_offset(unit, literal, scl_emit_i64(unit, alignment)), alignment,
                    scl_spirv_value_of_kind(reader, first + 1, LLVMPointerTypeKind), own,
                    scl_emit_i64(unit, (int64_t)bytes));
    return (struct block){to_generic(reader, wrap(reader, body, alignment)), to_generic(reader, literal)};
}

/* ndrange_t: the dimensions, and then the offset, the global size and the local size in each. */
static LLVMTypeRef range_type(struct scl_spirv_reader *reader)
{
    LLVMTypeRef sizes = LLVMArrayType2(scl_emit_int_type(reader->unit, 64), 3);
    return LLVMStructTypeInContext(reader->unit->context,
                                   (LLVMTypeRef[]){scl_emit_int_type(reader->unit, 32), sizes, sizes, sizes}, 4, false);
}

static LLVMValueRef spill_range(struct scl_spirv_reader *reader, LLVMValueRef range)
{
    LLVMValueRef copy = scl_emit_variable(reader->unit, range_type(reader));
    LLVMBuildStore(reader->builder, range, copy);
    return copy;
}

/* Translators pass a pointer to the range, and to a local size, where the specification has the value. */
static LLVMValueRef value_or_pointee(struct scl_spirv_reader *reader, unsigned index, LLVMTypeRef type)
{
    LLVMValueRef value = scl_spirv_value(reader, index);
    if (scl_inspect_is(value, LLVMPointerTypeKind))
        return LLVMBuildLoad2(reader->builder, type, value, "");
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? scl_spirv_integer(reader, index, LLVMGetIntTypeWidth(type))
                                                        : scl_spirv_value_of_type(reader, index, type);
}

static LLVMValueRef range_at(struct scl_spirv_reader *reader, unsigned index)
{
    return spill_range(reader, value_or_pointee(reader, index, range_type(reader)));
}

static LLVMValueRef make_range(struct scl_spirv_reader *reader, LLVMValueRef global, LLVMValueRef local,
                               LLVMValueRef offset)
{
    const LLVMValueRef given[] = {offset, global, local};
    bool is_scalar = scl_inspect_is(global, LLVMIntegerTypeKind);
    uint64_t dimensions = is_scalar ? 1 : scl_inspect_member_count(LLVMTypeOf(global));
    LLVMValueRef range = LLVMConstNull(range_type(reader));
    range = scl_spirv_insert(reader, range, 0, scl_emit_i32(reader->unit, (int64_t)dimensions));
    for (unsigned member = 0; member < 3; member++) {
        LLVMValueRef sizes = scl_spirv_extract(reader, range, member + 1);
        for (unsigned i = 0; i < dimensions; i++)
            sizes = scl_spirv_insert(reader, sizes, i,
                                     is_scalar ? given[member] : scl_spirv_extract(reader, given[member], i));
        range = scl_spirv_insert(reader, range, member + 1, sizes);
    }
    return range;
}

static LLVMValueRef build_range(struct scl_spirv_reader *reader)
{
    return make_range(reader, scl_spirv_value(reader, 0), scl_spirv_value(reader, 1), scl_spirv_value(reader, 2));
}

static LLVMValueRef call_for_int(struct scl_spirv_reader *reader, const char *name, LLVMValueRef *arguments,
                                 unsigned count)
{
    return scl_spirv_call_plain(reader, name, scl_emit_int_type(reader->unit, 32), arguments, count);
}

static LLVMValueRef enqueue_kernel(struct scl_spirv_reader *reader)
{
    enum { QUEUE, FLAGS, RANGE, EVENT_COUNT, WAIT_LIST, EVENT, BLOCK, LOCAL_SIZES = BLOCK + 4 };
    struct scl_unit *unit = reader->unit;
    struct block block = block_at(reader, BLOCK);
    unsigned count = reader->at->count - LOCAL_SIZES;
    if (count + 1 != LLVMCountParams(scl_spirv_operand(reader, BLOCK)->value))
        scl_spirv_refuse(reader, "each local parameter of the function needs one size");
    LLVMTypeRef size = scl_emit_int_type(unit, 64);
    LLVMValueRef sizes = count ? scl_emit_variable(unit, LLVMArrayType2(size, count)) : NULL;
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(reader->builder, value_or_pointee(reader, LOCAL_SIZES + i, size),
                       scl_emit_offset(unit, sizes, scl_emit_i64(unit, (int64_t)(i * sizeof(uint64_t)))));
    LLVMValueRef arguments[] = {scl_spirv_value_of_kind(reader, QUEUE, LLVMTargetExtTypeKind),
                                scl_spirv_integer(reader, FLAGS, 32),
                                range_at(reader, RANGE),
                                scl_spirv_integer(reader, EVENT_COUNT, 32),
                                scl_spirv_pointer(reader, WAIT_LIST, SCL_SPACE_GENERIC),
                                scl_spirv_pointer(reader, EVENT, SCL_SPACE_GENERIC),
                                block.kernel,
                                block.literal,
                                scl_emit_i32(unit, count),
                                sizes};
    return count ? call_for_int(reader, "__enqueue_kernel_events_varargs", arguments, 10)
                 : call_for_int(reader, "__enqueue_kernel_basic_events", arguments, 8);
}

static LLVMValueRef enqueue_marker(struct scl_spirv_reader *reader)
{
    return SCL_SPIRV_CALL(reader, "enqueue_marker", scl_emit_int_type(reader->unit, 32),
                          scl_spirv_argument(reader, 0, 's'), {scl_spirv_integer(reader, 1, 32), "j"},
                          {scl_spirv_pointer(reader, 2, SCL_SPACE_GENERIC), "PU3AS412ocl_clkevent"},
                          {scl_spirv_pointer(reader, 3, SCL_SPACE_GENERIC), "PU3AS412ocl_clkevent"});
}

static LLVMValueRef query_block(struct scl_spirv_reader *reader)
{
    struct block block = block_at(reader, 0);
    return call_for_int(reader, reader->rule->name, (LLVMValueRef[]){block.kernel, block.literal}, 2);
}

static LLVMValueRef query_range(struct scl_spirv_reader *reader)
{
    struct block block = block_at(reader, 1);
    return call_for_int(reader, reader->rule->name, (LLVMValueRef[]){range_at(reader, 0), block.kernel, block.literal},
                        3);
}

/* OpenCL C has neither of these two queries, but both follow from the largest group. */
static LLVMValueRef query_sub_groups(struct scl_spirv_reader *reader)
{
    LLVMBuilderRef builder = reader->builder;
    bool has_count = reader->at->opcode == SpvOpGetKernelLocalSizeForSubgroupCount;
    struct block block = block_at(reader, has_count);
    LLVMValueRef arguments[] = {NULL, block.kernel, block.literal};
    LLVMValueRef items = call_for_int(reader, "__get_kernel_work_group_size_impl", arguments + 1, 2);
    items = LLVMBuildZExt(builder, items, scl_emit_int_type(reader->unit, 64), "");
    arguments[0] = spill_range(reader, make_range(reader, items, items, scl_emit_i64(reader->unit, 0)));
    LLVMValueRef most = call_for_int(reader, "__get_kernel_sub_group_count_for_ndrange_impl", arguments, 3);
    if (!has_count)
        return most;
    LLVMValueRef count = scl_spirv_integer(reader, 0, 32);
    LLVMValueRef width = call_for_int(reader, "__get_kernel_max_sub_group_size_for_ndrange_impl", arguments, 3);
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, count, most, ""),
                           LLVMBuildMul(builder, count, width, ""), scl_emit_i32(reader->unit, 0), "");
}

static LLVMValueRef capture_times(struct scl_spirv_reader *reader)
{
    return SCL_SPIRV_CALL(reader, "capture_event_profiling_info", NULL, scl_spirv_argument(reader, 0, 's'),
                          {scl_spirv_integer(reader, 1, 32), "i"},
                          {scl_spirv_pointer(reader, 2, SCL_SPACE_GLOBAL), "PU3AS1v"});
}

const struct scl_spirv_rule scl_spirv_enqueue_rules[] = {
    {SpvOpEnqueueKernel, .translate = enqueue_kernel},
    {SpvOpEnqueueMarker, .translate = enqueue_marker},
    {SpvOpBuildNDRange, .translate = build_range},
    {SpvOpGetKernelWorkGroupSize, query_block, .name = "__get_kernel_work_group_size_impl"},
    {SpvOpGetKernelPreferredWorkGroupSizeMultiple, query_block,
     .name = "__get_kernel_preferred_work_group_size_multiple_impl"},
    {SpvOpGetKernelNDrangeSubGroupCount, query_range, .name = "__get_kernel_sub_group_count_for_ndrange_impl"},
    {SpvOpGetKernelNDrangeMaxSubGroupSize, query_range, .name = "__get_kernel_max_sub_group_size_for_ndrange_impl"},
    {SpvOpGetKernelMaxNumSubgroups, .translate = query_sub_groups},
    {SpvOpGetKernelLocalSizeForSubgroupCount, .translate = query_sub_groups},
    {SpvOpGetDefaultQueue, scl_spirv_call_by_rule, .name = "get_default_queue"},
    {SpvOpCreateUserEvent, scl_spirv_call_by_rule, .name = "create_user_event"},
    {SpvOpRetainEvent, scl_spirv_call_by_rule, .name = "retain_event"},
    {SpvOpReleaseEvent, scl_spirv_call_by_rule, .name = "release_event"},
    {SpvOpSetUserEventStatus, scl_spirv_call_by_rule, .name = "set_user_event_status"},
    {SpvOpCaptureEventProfilingInfo, .translate = capture_times},
    {0},
};
