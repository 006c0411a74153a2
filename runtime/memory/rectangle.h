/* Boxes of bytes in memory. A plain range is a box of one row. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct scl_extent {
    size_t row_bytes, rows, slices;
};

/* Where a box lies. Its rows are in rising order and do not overlap. */
struct scl_rectangle {
    char *start;
    size_t row_pitch, slice_pitch;
};

static inline size_t scl_extent_bytes(struct scl_extent extent)
{
    return extent.row_bytes * extent.rows * extent.slices;
}

/* The rectangle in which the rows follow each other without gaps. */
struct scl_rectangle scl_rectangle_packed(void *start, struct scl_extent extent);

/* These three handle `bytes` of the box from `first` on, counting as if it were packed. */
void scl_rectangle_copy(struct scl_rectangle to, struct scl_rectangle from, struct scl_extent extent, size_t first,
                        size_t bytes);

/* Copies, but writes to no page that already holds the right bytes. The boxes do not overlap. */
void scl_rectangle_update(struct scl_rectangle to, struct scl_rectangle from, struct scl_extent extent, size_t first,
                          size_t bytes);

/* Requires: `first`, `bytes` and the rows are multiples of `pattern_bytes`. */
void scl_rectangle_fill(struct scl_rectangle to, struct scl_extent extent, size_t first, size_t bytes,
                        const char *pattern, size_t pattern_bytes);

/* Whether the two boxes have a byte in common. */
bool scl_rectangles_overlap(struct scl_rectangle a, struct scl_extent a_extent, struct scl_rectangle b,
                            struct scl_extent b_extent);
