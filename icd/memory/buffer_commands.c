/* Reading, writing, copying and filling buffers. */
#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/transfers.h"

/* The two ends of a read or a write. */
struct ends {
    struct scl_place buffer, host;
    struct scl_extent extent;
};

static bool check_size(struct scl_call *call, size_t size)
{
    return size > 0 || scl_profile()->version >= 200 ||
           scl_refuse(call, CL_INVALID_VALUE, "size is 0, which OpenCL 1.x does not allow");
}

static bool check_range(struct scl_call *call, cl_mem buffer, size_t offset, size_t size, const void *ptr,
                        struct ends *ends)
{
    ends->extent = (struct scl_extent){size, 1, 1};
    ends->host = (struct scl_place){NULL, scl_rectangle_packed((void *)ptr, ends->extent)};
    return scl_validate_buffer(call, "buffer", buffer) &&
           scl_region_of_range(call, buffer, offset, size, &ends->buffer) && check_size(call, size) &&
           scl_validate_pointer(call, "ptr", ptr);
}

static bool check_rectangle(struct scl_call *call, cl_mem buffer, struct scl_region_end in_buffer, const void *ptr,
                            struct scl_region_end in_host, const size_t *region, struct ends *ends)
{
    return scl_validate_buffer(call, "buffer", buffer) && scl_region_extent(call, region, &ends->extent) &&
           scl_region_of_buffer(call, buffer, in_buffer, ends->extent, &ends->buffer) &&
           scl_region_of_host(call, ptr, in_host, ends->extent, &ends->host);
}

static cl_int submit(struct scl_call *call, cl_command_queue queue, cl_command_type type, const struct ends *ends,
                     cl_bool blocking, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    bool reads = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT;
    if (!scl_validate_wait_list(call, wait_count, wait_list) ||
        !scl_flags_check_host_access(call, ends->buffer.memory, reads ? CL_MAP_READ : CL_MAP_WRITE))
        return call->status;
    struct scl_command *copy =
        scl_transfer_create_copy(reads ? ends->host : ends->buffer, reads ? ends->buffer : ends->host, ends->extent);
    return scl_submit_blocking(call, queue, type, copy, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct ends ends;
    if (!scl_validate_queue(&call, queue) || !check_range(&call, buffer, offset, size, ptr, &ends))
        return call.status;
    return submit(&call, queue, CL_COMMAND_READ_BUFFER, &ends, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct ends ends;
    if (!scl_validate_queue(&call, queue) || !check_range(&call, buffer, offset, size, ptr, &ends))
        return call.status;
    return submit(&call, queue, CL_COMMAND_WRITE_BUFFER, &ends, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                               const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_region_end from = {"buffer_", buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct scl_region_end to = {"host_", host_origin, host_row_pitch, host_slice_pitch};
    struct ends ends;
    if (!scl_validate_queue(&call, queue) || !check_rectangle(&call, buffer, from, ptr, to, region, &ends))
        return call.status;
    return submit(&call, queue, CL_COMMAND_READ_BUFFER_RECT, &ends, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                const void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_region_end to = {"buffer_", buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct scl_region_end from = {"host_", host_origin, host_row_pitch, host_slice_pitch};
    struct ends ends;
    if (!scl_validate_queue(&call, queue) || !check_rectangle(&call, buffer, to, ptr, from, region, &ends))
        return call.status;
    return submit(&call, queue, CL_COMMAND_WRITE_BUFFER_RECT, &ends, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !check_size(&call, size) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command =
        scl_transfers_copy_buffer(&call, src_buffer, dst_buffer, src_offset, dst_offset, size);
    return scl_submit(&call, queue, CL_COMMAND_COPY_BUFFER, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin,
                               const size_t *dst_origin, const size_t *region, size_t src_row_pitch,
                               size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_region_end source = {"src_", src_origin, src_row_pitch, src_slice_pitch};
    struct scl_region_end destination = {"dst_", dst_origin, dst_row_pitch, dst_slice_pitch};
    struct scl_command *command =
        scl_transfers_copy_rectangle(&call, src_buffer, dst_buffer, source, destination, region);
    return scl_submit(&call, queue, CL_COMMAND_COPY_BUFFER_RECT, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_version(&call, 120) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_transfers_fill_buffer(&call, buffer, pattern, pattern_size, offset, size);
    return scl_submit(&call, queue, CL_COMMAND_FILL_BUFFER, command, wait_count, wait_list, event_out);
}
