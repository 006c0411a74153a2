/* The bounds of ranges, rectangles and parts of images. */
#include "icd/memory/region.h"

#include "icd/base/validate.h"
#include "runtime/memory/shared.h"

#include <string.h>

/* Sums and products stick at SIZE_MAX, which no object is as large as. */
static size_t add(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static size_t multiply(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static size_t offset_of(struct scl_rectangle rectangle, size_t byte, size_t row, size_t slice)
{
    return add(byte, add(multiply(row, rectangle.row_pitch), multiply(slice, rectangle.slice_pitch)));
}

static size_t span_of(struct scl_rectangle rectangle, struct scl_extent extent)
{
    return offset_of(rectangle, extent.row_bytes, extent.rows - 1, extent.slices - 1);
}

static size_t room_after(const void *pointer)
{
    return (uintptr_t)pointer < PTRDIFF_MAX ? PTRDIFF_MAX - (uintptr_t)pointer : 0;
}

bool scl_region_of_range(struct scl_call *call, cl_mem buffer, size_t offset, size_t size, struct scl_place *place)
{
    if (add(offset, size) > buffer->bytes)
        return scl_refuse(call, CL_INVALID_VALUE, "the offset (%zu) and size (%zu) exceed the buffer's %zu bytes",
                          offset, size, buffer->bytes);
    *place = (struct scl_place){buffer, {buffer->data + offset, size, size}};
    return true;
}

bool scl_region_of_address(struct scl_call *call, const char *name, const void *pointer, size_t size,
                           struct scl_place *place)
{
    *place = (struct scl_place){NULL, {(char *)pointer, size, size}};
    if (!scl_validate_pointer(call, name, pointer))
        return false;
    struct scl_shared shared;
    size_t capacity_bytes = scl_shared_find(pointer, &shared)
                                ? (size_t)(shared.start + shared.bytes - (const char *)pointer)
                                : room_after(pointer);
    if (shared.is_freed)
        return scl_refuse(call, CL_INVALID_VALUE, "%s (%p) is within an allocation that has been freed", name, pointer);
    return size <= capacity_bytes ||
           scl_refuse(call, CL_INVALID_VALUE, "the size (%zu) exceeds the %zu bytes that follow %s", size,
                      capacity_bytes, name);
}

bool scl_region_extent(struct scl_call *call, const size_t region[3], struct scl_extent *extent)
{
    if (!scl_validate_pointer(call, "region", region))
        return false;
    *extent = (struct scl_extent){region[0], region[1], region[2]};
    return (region[0] > 0 && region[1] > 0 && region[2] > 0) ||
           scl_refuse(call, CL_INVALID_VALUE, "region (%zu, %zu, %zu) is empty", region[0], region[1], region[2]);
}

static bool find_pitches(struct scl_call *call, struct scl_region_end end, struct scl_extent extent,
                         struct scl_rectangle *rectangle)
{
    rectangle->row_pitch = end.row_pitch ? end.row_pitch : extent.row_bytes;
    size_t slice_bytes = multiply(rectangle->row_pitch, extent.rows);
    rectangle->slice_pitch = end.slice_pitch ? end.slice_pitch : slice_bytes;
    if (rectangle->row_pitch < extent.row_bytes)
        return scl_refuse(call, CL_INVALID_VALUE, "%srow_pitch (%zu) is less than a row's %zu bytes", end.name,
                          end.row_pitch, extent.row_bytes);
    return rectangle->slice_pitch >= slice_bytes ||
           scl_refuse(call, CL_INVALID_VALUE, "%sslice_pitch (%zu) is less than a slice's %zu bytes", end.name,
                      end.slice_pitch, slice_bytes);
}

/* Moves the rectangle's start to its origin, if all of it is within `capacity_bytes`. */
static bool locate(struct scl_call *call, struct scl_region_end end, struct scl_extent extent, size_t capacity_bytes,
                   struct scl_rectangle *rectangle)
{
    if (!end.origin)
        return scl_refuse(call, CL_INVALID_VALUE, "%sorigin is NULL", end.name);
    if (!find_pitches(call, end, extent, rectangle))
        return false;
    if (end.slice_pitch % rectangle->row_pitch != 0)
        return scl_refuse(call, CL_INVALID_VALUE, "%sslice_pitch (%zu) is not a multiple of the row pitch (%zu)",
                          end.name, end.slice_pitch, rectangle->row_pitch);
    size_t first = offset_of(*rectangle, end.origin[0], end.origin[1], end.origin[2]);
    size_t last = add(first, span_of(*rectangle, extent));
    if (last > capacity_bytes)
        return scl_refuse(call, CL_INVALID_VALUE, "the region at %sorigin needs %zu bytes, and there are %zu", end.name,
                          last, capacity_bytes);
    rectangle->start += first;
    return true;
}

bool scl_region_of_buffer(struct scl_call *call, cl_mem buffer, struct scl_region_end end, struct scl_extent extent,
                          struct scl_place *place)
{
    *place = (struct scl_place){buffer, {.start = buffer->data}};
    return locate(call, end, extent, buffer->bytes, &place->rectangle);
}

bool scl_region_of_host(struct scl_call *call, const void *pointer, struct scl_region_end end, struct scl_extent extent,
                        struct scl_place *place)
{
    *place = (struct scl_place){NULL, {.start = (char *)pointer}};
    return scl_validate_pointer(call, "ptr", pointer) &&
           locate(call, end, extent, room_after(pointer), &place->rectangle);
}

/* Splits an origin into a level and the coordinates within it. */
static bool find_level(struct scl_call *call, cl_mem image, const size_t *given, size_t origin[3],
                       const struct scl_image_view **view)
{
    memcpy(origin, given, sizeof(size_t[3]));
    *view = scl_memory_view(image);
    if (image->view.level_count == 1)
        return true;
    int index = 1 + scl_region_has_rows(image->type) + scl_region_has_slices(image->type);
    if (given[index] >= image->view.level_count)
        return scl_refuse(call, CL_INVALID_MIP_LEVEL, "origin[%d] (%zu) is not one of the image's %u levels", index,
                          given[index], image->view.level_count);
    *view += given[index];
    if (index < 3)
        origin[index] = 0;
    return true;
}

bool scl_region_of_image(struct scl_call *call, cl_mem image, const size_t *given_origin, const size_t region[3],
                         struct scl_place *place, struct scl_extent *extent)
{
    size_t origin[3];
    const struct scl_image_view *view;
    if (!scl_validate_pointer(call, "origin", given_origin) || !scl_region_extent(call, region, extent) ||
        !find_level(call, image, given_origin, origin, &view))
        return false;
    int row = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 1, slice = 3 - row;
    size_t size[3] = {view->width};
    size[row] = view->height;
    size[slice] = view->depth;
    for (int i = 0; i < 3; i++)
        if (add(origin[i], region[i]) > size[i])
            return scl_refuse(call, CL_INVALID_VALUE, "origin[%d] (%zu) and region[%d] (%zu) exceed the image's %zu", i,
                              origin[i], i, region[i], size[i]);
    size_t texel_bytes = scl_format_texel_bytes(view->format);
    *extent = (struct scl_extent){region[0] * texel_bytes, region[row], region[slice]};
    *place = (struct scl_place){image, {view->texels, view->row_pitch, view->slice_pitch}};
    place->rectangle.start += offset_of(place->rectangle, origin[0] * texel_bytes, origin[row], origin[slice]);
    return true;
}

bool scl_region_of_host_image(struct scl_call *call, cl_mem image, const void *pointer, size_t row_pitch,
                              size_t slice_pitch, struct scl_extent extent, struct scl_place *place)
{
    if (slice_pitch != 0 && !scl_region_has_slices(image->type))
        return scl_refuse(call, CL_INVALID_VALUE, "slice_pitch (%zu) must be 0 for a 1D or 2D image", slice_pitch);
    *place = (struct scl_place){NULL, {.start = (char *)pointer}};
    return scl_validate_pointer(call, "ptr", pointer) &&
           find_pitches(call, (struct scl_region_end){"", NULL, row_pitch, slice_pitch}, extent, &place->rectangle) &&
           (span_of(place->rectangle, extent) <= room_after(pointer) ||
            scl_refuse(call, CL_INVALID_VALUE, "the pitches (%zu, %zu) reach past all memory", row_pitch, slice_pitch));
}

bool scl_region_check_disjoint(struct scl_call *call, struct scl_place to, struct scl_place from,
                               struct scl_extent extent)
{
    return scl_memory_root(to.memory) != scl_memory_root(from.memory) ||
           !scl_rectangles_overlap(to.rectangle, extent, from.rectangle, extent) ||
           scl_refuse(call, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}
