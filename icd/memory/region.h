/* Turns the offsets, origins, regions and pitches of a command into places, checking that they are within bounds.
 * Each returns true, or refuses the call and returns false. */
#pragma once

#include "icd/base/call.h"
#include "runtime/memory/transfer.h"

/* `size` bytes of a checked buffer. */
bool scl_region_of_range(struct scl_call *call, cl_mem buffer, size_t offset, size_t size, struct scl_place *place);

/* `size` bytes at an address. If that is within a shared allocation, they all must be, and it must be live. */
bool scl_region_of_address(struct scl_call *call, const char *name, const void *pointer, size_t size,
                           struct scl_place *place);

/* The `region` of a rectangle, which counts bytes, rows and slices. */
bool scl_region_extent(struct scl_call *call, const size_t region[3], struct scl_extent *extent);

/* What a Rect command says of one of its ends. A pitch of 0 means packed. */
struct scl_region_end {
    const char *name; /* What its arguments' names start with. */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

bool scl_region_of_buffer(struct scl_call *call, cl_mem buffer, struct scl_region_end end, struct scl_extent extent,
                          struct scl_place *place);
bool scl_region_of_host(struct scl_call *call, const void *pointer, struct scl_region_end end, struct scl_extent extent,
                        struct scl_place *place);

/* Pixels of a checked image. The layers of both kinds of array become slices. The origin in a mipmapped image has its
 * level after its coordinates, so it may have four numbers. */
bool scl_region_of_image(struct scl_call *call, cl_mem image, const size_t *origin, const size_t region[3],
                         struct scl_place *place, struct scl_extent *extent);

/* The host's end of reading or writing an image. */
bool scl_region_of_host_image(struct scl_call *call, cl_mem image, const void *pointer, size_t row_pitch,
                              size_t slice_pitch, struct scl_extent extent, struct scl_place *place);

/* Refuses with CL_MEM_COPY_OVERLAP if the two ends of a copy share a byte of one object. */
bool scl_region_check_disjoint(struct scl_call *call, struct scl_place to, struct scl_place from,
                               struct scl_extent extent);

static inline bool scl_region_has_rows(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

static inline bool scl_region_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}
