/* Reading, writing, copying and filling images. */
#include "icd/check.h"
#include "icd/memory/flags.h"
#include "icd/memory/region.h"
#include "icd/submit.h"

static bool check_queue(struct scl_call *call, cl_command_queue queue)
{
    return scl_check_queue(call, queue) && scl_check_image_support(call);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from, to;
    if (!check_queue(&call, queue) || !scl_check_image(&call, "image", image) ||
        !scl_region_of_image(&call, image, origin, region, &from, &extent) ||
        !scl_region_of_host_image(&call, image, ptr, row_pitch, slice_pitch, extent, &to) ||
        !scl_check_wait_list(&call, wait_count, wait_list) || !scl_flags_check_host_access(&call, image, CL_MAP_READ))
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
    if (!check_queue(&call, queue) || !scl_check_image(&call, "image", image) ||
        !scl_region_of_image(&call, image, origin, region, &to, &extent) ||
        !scl_region_of_host_image(&call, image, ptr, row_pitch, slice_pitch, extent, &from) ||
        !scl_check_wait_list(&call, wait_count, wait_list) || !scl_flags_check_host_access(&call, image, CL_MAP_WRITE))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit_blocking(&call, queue, CL_COMMAND_WRITE_IMAGE, copy, blocking, wait_count, wait_list, event_out);
}

static bool check_same_format(struct scl_call *call, uint32_t from, uint32_t to)
{
    return from == to ||
           scl_refuse(call, CL_IMAGE_FORMAT_MISMATCH, "src_image has the format (%#x, %#x), and dst_image (%#x, %#x)",
                      scl_format_order(from), scl_format_type(from), scl_format_order(to), scl_format_type(to));
}

/* A region's second number counts the layers of a 1D array, but the rows of any other image. */
static void count_layers_as_rows(struct scl_place *place)
{
    if (place->memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        place->rectangle.row_pitch = place->rectangle.slice_pitch;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                          const size_t *dst_origin, const size_t *region, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from, to;
    if (!check_queue(&call, queue) || !scl_check_image(&call, "src_image", src_image) ||
        !scl_check_image(&call, "dst_image", dst_image) ||
        !check_same_format(&call, src_image->view.format, dst_image->view.format) ||
        !scl_region_of_image(&call, src_image, src_origin, region, &from, &extent) ||
        !scl_region_of_image(&call, dst_image, dst_origin, region, &to, &extent) ||
        !scl_check_wait_list(&call, wait_count, wait_list))
        return call.status;
    count_layers_as_rows(&from);
    count_layers_as_rows(&to);
    extent = (struct scl_extent){extent.row_bytes, region[1], region[2]};
    if (!scl_region_check_disjoint(&call, to, from, extent))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit(&call, queue, CL_COMMAND_COPY_IMAGE, copy, wait_count, wait_list, event_out);
}

/* The packed pixels in a buffer that are copied to or from `image`. */
static bool find_pixels(struct scl_call *call, cl_mem buffer, size_t offset, cl_mem image, struct scl_extent extent,
                        struct scl_place *place)
{
    if (image->parent == buffer)
        return scl_refuse(call, CL_INVALID_MEM_OBJECT, "the image was made from the buffer");
    if (!scl_region_of_range(call, buffer, offset, scl_extent_bytes(extent), place))
        return false;
    place->rectangle = scl_rectangle_packed(place->rectangle.start, extent);
    return true;
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer, const size_t *src_origin,
                                  const size_t *region, size_t dst_offset, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from, to = {0};
    if (!check_queue(&call, queue) || !scl_check_image(&call, "src_image", src_image) ||
        !scl_check_buffer(&call, "dst_buffer", dst_buffer) ||
        !scl_region_of_image(&call, src_image, src_origin, region, &from, &extent) ||
        !find_pixels(&call, dst_buffer, dst_offset, src_image, extent, &to) ||
        !scl_check_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit(&call, queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, copy, wait_count, wait_list, event_out);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                  const size_t *dst_origin, const size_t *region, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place from = {0}, to;
    if (!check_queue(&call, queue) || !scl_check_buffer(&call, "src_buffer", src_buffer) ||
        !scl_check_image(&call, "dst_image", dst_image) ||
        !scl_region_of_image(&call, dst_image, dst_origin, region, &to, &extent) ||
        !find_pixels(&call, src_buffer, src_offset, dst_image, extent, &from) ||
        !scl_check_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *copy = scl_transfer_create_copy(to, from, extent);
    return scl_submit(&call, queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, copy, wait_count, wait_list, event_out);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color, const size_t *origin,
                          const size_t *region, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place to;
    if (!check_queue(&call, queue) || !scl_check_version(&call, 120) || !scl_check_image(&call, "image", image) ||
        !scl_check_pointer(&call, "fill_color", fill_color) ||
        !scl_region_of_image(&call, image, origin, region, &to, &extent) ||
        !scl_check_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *fill = scl_transfer_create_color_fill(to, extent, fill_color);
    return scl_submit(&call, queue, CL_COMMAND_FILL_IMAGE, fill, wait_count, wait_list, event_out);
}
