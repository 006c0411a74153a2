/* Checks and makes the copies and fills within the device's memory. */
#include "icd/memory/transfers.h"

#include "icd/base/validate.h"
#include "icd/memory/flags.h"

static struct scl_command *copy(struct scl_call *call, struct scl_place to, struct scl_place from,
                                struct scl_extent extent)
{
    if (!scl_region_check_disjoint(call, to, from, extent) || !scl_flags_check_mutable(call, to.memory))
        return NULL;
    return scl_transfer_create_copy(to, from, extent);
}

struct scl_command *scl_transfers_copy_buffer(struct scl_call *call, cl_mem src_buffer, cl_mem dst_buffer,
                                              size_t src_offset, size_t dst_offset, size_t size)
{
    struct scl_place from, to;
    if (!scl_validate_buffer(call, "src_buffer", src_buffer) || !scl_validate_buffer(call, "dst_buffer", dst_buffer) ||
        !scl_region_of_range(call, src_buffer, src_offset, size, &from) ||
        !scl_region_of_range(call, dst_buffer, dst_offset, size, &to))
        return NULL;
    return copy(call, to, from, (struct scl_extent){size, 1, 1});
}

static bool check_same_pitches(struct scl_call *call, struct scl_place to, struct scl_place from)
{
    return to.memory != from.memory ||
           (to.rectangle.row_pitch == from.rectangle.row_pitch &&
            to.rectangle.slice_pitch == from.rectangle.slice_pitch) ||
           scl_refuse(call, CL_INVALID_VALUE, "a copy within one buffer must have the same pitches at both ends");
}

struct scl_command *scl_transfers_copy_rectangle(struct scl_call *call, cl_mem src_buffer, cl_mem dst_buffer,
                                                 struct scl_region_end source, struct scl_region_end destination,
                                                 const size_t *region)
{
    struct scl_extent extent;
    struct scl_place from, to;
    if (!scl_validate_buffer(call, "src_buffer", src_buffer) || !scl_validate_buffer(call, "dst_buffer", dst_buffer) ||
        !scl_region_extent(call, region, &extent) || !scl_region_of_buffer(call, src_buffer, source, extent, &from) ||
        !scl_region_of_buffer(call, dst_buffer, destination, extent, &to) || !check_same_pitches(call, to, from))
        return NULL;
    return copy(call, to, from, extent);
}

static bool check_pattern(struct scl_call *call, const void *pattern, size_t pattern_size, size_t offset, size_t size)
{
    if (__builtin_popcountll(pattern_size) != 1 || pattern_size > SCL_MAX_PATTERN_BYTES)
        return scl_refuse(call, CL_INVALID_VALUE, "pattern_size (%zu) must be a power of two, at most %d", pattern_size,
                          SCL_MAX_PATTERN_BYTES);
    if ((offset | size) & (pattern_size - 1))
        return scl_refuse(call, CL_INVALID_VALUE, "offset (%zu) and size (%zu) must be multiples of pattern_size (%zu)",
                          offset, size, pattern_size);
    return scl_validate_pointer(call, "pattern", pattern);
}

struct scl_command *scl_transfers_fill_buffer(struct scl_call *call, cl_mem buffer, const void *pattern,
                                              size_t pattern_size, size_t offset, size_t size)
{
    struct scl_place to;
    if (!scl_validate_buffer(call, "buffer", buffer) || !scl_region_of_range(call, buffer, offset, size, &to) ||
        !check_pattern(call, pattern, pattern_size, offset, size) || !scl_flags_check_mutable(call, buffer))
        return NULL;
    return scl_transfer_create_fill(to, (struct scl_extent){size, 1, 1}, pattern, pattern_size);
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

struct scl_command *scl_transfers_copy_image(struct scl_call *call, cl_mem src_image, cl_mem dst_image,
                                             const size_t *src_origin, const size_t *dst_origin, const size_t *region)
{
    struct scl_extent extent;
    struct scl_place from, to;
    if (!scl_validate_image(call, "src_image", src_image) || !scl_validate_image(call, "dst_image", dst_image) ||
        !check_same_format(call, src_image->view.format, dst_image->view.format) ||
        !scl_region_of_image(call, src_image, src_origin, region, &from, &extent) ||
        !scl_region_of_image(call, dst_image, dst_origin, region, &to, &extent))
        return NULL;
    count_layers_as_rows(&from);
    count_layers_as_rows(&to);
    return copy(call, to, from, (struct scl_extent){extent.row_bytes, region[1], region[2]});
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

struct scl_command *scl_transfers_copy_image_to_buffer(struct scl_call *call, cl_mem src_image, cl_mem dst_buffer,
                                                       const size_t *src_origin, const size_t *region,
                                                       size_t dst_offset)
{
    struct scl_extent extent;
    struct scl_place from, to = {0};
    if (!scl_validate_image(call, "src_image", src_image) || !scl_validate_buffer(call, "dst_buffer", dst_buffer) ||
        !scl_region_of_image(call, src_image, src_origin, region, &from, &extent) ||
        !find_pixels(call, dst_buffer, dst_offset, src_image, extent, &to))
        return NULL;
    return copy(call, to, from, extent);
}

struct scl_command *scl_transfers_copy_buffer_to_image(struct scl_call *call, cl_mem src_buffer, cl_mem dst_image,
                                                       size_t src_offset, const size_t *dst_origin,
                                                       const size_t *region)
{
    struct scl_extent extent;
    struct scl_place from = {0}, to;
    if (!scl_validate_buffer(call, "src_buffer", src_buffer) || !scl_validate_image(call, "dst_image", dst_image) ||
        !scl_region_of_image(call, dst_image, dst_origin, region, &to, &extent) ||
        !find_pixels(call, src_buffer, src_offset, dst_image, extent, &from))
        return NULL;
    return copy(call, to, from, extent);
}

struct scl_command *scl_transfers_fill_image(struct scl_call *call, cl_mem image, const void *fill_color,
                                             const size_t *origin, const size_t *region)
{
    struct scl_extent extent;
    struct scl_place to;
    if (!scl_validate_image(call, "image", image) || !scl_validate_pointer(call, "fill_color", fill_color) ||
        !scl_region_of_image(call, image, origin, region, &to, &extent) || !scl_flags_check_mutable(call, image))
        return NULL;
    return scl_transfer_create_color_fill(to, extent, fill_color);
}

struct scl_command *scl_transfers_copy_memory(struct scl_call *call, void *dst_ptr, const void *src_ptr, size_t size)
{
    struct scl_extent extent = {size, 1, 1};
    struct scl_place from, to;
    if (!scl_region_of_address(call, "dst_ptr", dst_ptr, size, &to) ||
        !scl_region_of_address(call, "src_ptr", src_ptr, size, &from))
        return NULL;
    if (!scl_rectangles_overlap(to.rectangle, extent, from.rectangle, extent))
        return scl_transfer_create_copy(to, from, extent);
    scl_refuse(call, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return NULL;
}

struct scl_command *scl_transfers_fill_memory(struct scl_call *call, void *dst_ptr, const void *pattern,
                                              size_t pattern_size, size_t size)
{
    struct scl_place to;
    if (!scl_region_of_address(call, "the pointer to fill", dst_ptr, size, &to) ||
        !check_pattern(call, pattern, pattern_size, (uintptr_t)dst_ptr % SCL_MAX_PATTERN_BYTES, size))
        return NULL;
    return scl_transfer_create_fill(to, (struct scl_extent){size, 1, 1}, pattern, pattern_size);
}
