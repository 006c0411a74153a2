/* Sets of bytes, as sorted lists of address ranges. */
#pragma once

#include "runtime/memory/rectangle.h"

#include <stdint.h>

struct scl_range {
    uint64_t start, end;
};

/* In rising order, with a gap between any two. Zeroed, it is empty. Free `list` afterwards. */
struct scl_ranges {
    struct scl_range *list;
    size_t count, capacity;
};

static inline bool scl_range_overlaps(struct scl_range a, struct scl_range b)
{
    return a.start < b.end && b.start < a.end;
}

/* From the first byte of a box to its last. */
struct scl_range scl_range_around(struct scl_rectangle rectangle, struct scl_extent extent);

/* These add bytes that lie after all that the set has. Without memory, they leave them out. */
void scl_ranges_append(struct scl_ranges *ranges, struct scl_range range);
void scl_ranges_append_box(struct scl_ranges *ranges, struct scl_rectangle rectangle, struct scl_extent extent);

/* The first range that both have, or an empty one. */
struct scl_range scl_ranges_first_common(const struct scl_ranges *a, const struct scl_ranges *b);

bool scl_ranges_cover(const struct scl_ranges *whole, const struct scl_ranges *part);
