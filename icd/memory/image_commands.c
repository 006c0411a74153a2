/* Reading, writing, copying and filling images. */
#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/transfers.h"

static bool check_queue(struct scl_call *call, cl_command_queue queue)
{
    return scl_validate_queue(call, queue) && scl_validate_image_support(call);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from, to;
    if (!check_queue(&call, queue) || !scl_validate_image(&call, "image", image) ||
        !scl_region_of_image(&call, image, origin, region, &from, &extent) ||
        !scl_region_of_host_image(&call, image, ptr, row_pitch, slice_pitch, extent, &to) ||
        !scl_validate_wait_list(&call, wait_count, wait_list) ||
        !scl_flags_check_host_access(&call, image, CL_MAP_READ))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit_blocking(&call, queue, CL_COMMAND_READ_IMAGE, copy, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                           const size_t *region, size_t row_pitch, size_t slice_pitch, const void *ptr,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from, to;
    if (!check_queue(&call, queue) || !scl_validate_image(&call, "image", image) ||
        !scl_region_of_image(&call, image, origin, region, &to, &extent) ||
        !scl_region_of_host_image(&call, image, ptr, row_pitch, slice_pitch, extent, &from) ||
        !scl_validate_wait_list(&call, wait_count, wait_list) ||
        !scl_flags_check_host_access(&call, image, CL_MAP_WRITE))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit_blocking(&call, queue, CL_COMMAND_WRITE_IMAGE, copy, blocking, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                          const size_t *dst_origin, const size_t *region, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_transfers_copy_image(&call, src_image, dst_image, src_origin, dst_origin, region);
    return scl_submit(&call, queue, CL_COMMAND_COPY_IMAGE, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer, const size_t *src_origin,
                                  const size_t *region, size_t dst_offset, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command =
        scl_transfers_copy_image_to_buffer(&call, src_image, dst_buffer, src_origin, region, dst_offset);
    return scl_submit(&call, queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                  const size_t *dst_origin, const size_t *region, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command =
        scl_transfers_copy_buffer_to_image(&call, src_buffer, dst_image, src_offset, dst_origin, region);
    return scl_submit(&call, queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, command, wait_count, wait_list, event_out);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color, const size_t *origin,
                          const size_t *region, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!check_queue(&call, queue) || !scl_validate_version(&call, 120) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_transfers_fill_image(&call, image, fill_color, origin, region);
    return scl_submit(&call, queue, CL_COMMAND_FILL_IMAGE, command, wait_count, wait_list, event_out);
}
