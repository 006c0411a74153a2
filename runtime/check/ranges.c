/* Builds and compares sets of bytes. */
#include "runtime/check/ranges.h"

#include <stdlib.h>
#include <sys/param.h>

struct scl_range scl_range_around(struct scl_rectangle rectangle, struct scl_extent extent)
{
    uint64_t start = (uintptr_t)rectangle.start;
    if (scl_extent_bytes(extent) == 0)
        return (struct scl_range){0};
    return (struct scl_range){start, start + (extent.slices - 1) * rectangle.slice_pitch +
                                         (extent.rows - 1) * rectangle.row_pitch + extent.row_bytes};
}

void scl_ranges_append(struct scl_ranges *ranges, struct scl_range range)
{
    if (ranges->count && ranges->list[ranges->count - 1].end == range.start) {
        ranges->list[ranges->count - 1].end = range.end;
        return;
    }
    if (ranges->count == ranges->capacity) {
        struct scl_range *grown = reallocarray(ranges->list, 2 * ranges->capacity + 1, sizeof *grown);
        if (!grown)
            return;
        ranges->list = grown;
        ranges->capacity = 2 * ranges->capacity + 1;
    }
    ranges->list[ranges->count++] = range;
}

void scl_ranges_append_box(struct scl_ranges *ranges, struct scl_rectangle rectangle, struct scl_extent extent)
{
    for (size_t slice = 0; extent.row_bytes && slice < extent.slices; slice++)
        for (size_t row = 0; row < extent.rows; row++) {
            uint64_t start = (uintptr_t)rectangle.start + slice * rectangle.slice_pitch + row * rectangle.row_pitch;
            scl_ranges_append(ranges, (struct scl_range){start, start + extent.row_bytes});
        }
}

/* The first range from `first` on that ends after the address, or the count. It is usually near, so this gallops. */
static size_t seek(const struct scl_ranges *ranges, size_t first, uint64_t address)
{
    size_t last = first;
    for (size_t step = 1; last < ranges->count && ranges->list[last].end <= address; step *= 2) {
        first = last + 1;
        last += step;
    }
    for (last = MIN(last, ranges->count); first < last;) {
        size_t middle = first + (last - first) / 2;
        if (ranges->list[middle].end <= address)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

struct scl_range scl_ranges_first_common(const struct scl_ranges *a, const struct scl_ranges *b)
{
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        struct scl_range left = a->list[i], right = b->list[j];
        if (left.end <= right.start)
            i = seek(a, i, right.start);
        else if (right.end <= left.start)
            j = seek(b, j, left.start);
        else
            return (struct scl_range){MAX(left.start, right.start), MIN(left.end, right.end)};
    }
    return (struct scl_range){0};
}

bool scl_ranges_cover(const struct scl_ranges *whole, const struct scl_ranges *part)
{
    for (size_t i = 0, j = 0; j < part->count; j++) {
        i = seek(whole, i, part->list[j].start);
        if (i == whole->count || whole->list[i].start > part->list[j].start || whole->list[i].end < part->list[j].end)
            return false;
    }
    return true;
}
