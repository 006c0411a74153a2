/* Copies, fills and compares boxes of bytes. */
#include "runtime/memory/rectangle.h"

#include "runtime/process/sanitizers.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* A fill repeats a block of about this size, which stays in the first-level cache. */
enum { FILL_BLOCK_BYTES = 8 << 10 };

enum { LEAST_PAGE_BYTES = 4096 };

/* A place in a box. */
struct cursor {
    size_t byte, row, slice;
};

static struct cursor seek(struct scl_extent extent, size_t position)
{
    size_t row = position / extent.row_bytes;
    return (struct cursor){position % extent.row_bytes, row % extent.rows, row / extent.rows};
}

static void next_row(struct cursor *cursor, struct scl_extent extent)
{
    cursor->byte = 0;
    if (++cursor->row == extent.rows) {
        cursor->row = 0;
        cursor->slice++;
    }
}

static char *address(struct scl_rectangle rectangle, struct cursor cursor)
{
    return rectangle.start + cursor.slice * rectangle.slice_pitch + cursor.row * rectangle.row_pitch + cursor.byte;
}

static bool is_packed(struct scl_rectangle rectangle, struct scl_extent extent)
{
    return (extent.rows == 1 || rectangle.row_pitch == extent.row_bytes) &&
           (extent.slices == 1 || rectangle.slice_pitch == extent.row_bytes * extent.rows);
}

struct scl_rectangle scl_rectangle_packed(void *start, struct scl_extent extent)
{
    return (struct scl_rectangle){start, extent.row_bytes, extent.row_bytes * extent.rows};
}

/* With memmove, because the application may read an object into the very memory that the object uses. */
void scl_rectangle_copy(struct scl_rectangle to, struct scl_rectangle from, struct scl_extent extent, size_t first,
                        size_t bytes)
{
    if (is_packed(to, extent) && is_packed(from, extent)) {
        memmove(to.start + first, from.start + first, bytes);
        return;
    }
    for (struct cursor cursor = seek(extent, first); bytes > 0; next_row(&cursor, extent)) {
        size_t piece = MIN(bytes, extent.row_bytes - cursor.byte);
        memmove(address(to, cursor), address(from, cursor), piece);
        bytes -= piece;
    }
}

static void update_range(char *to, const char *from, size_t bytes)
{
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = MIN(bytes - done, LEAST_PAGE_BYTES - (uintptr_t)(to + done) % LEAST_PAGE_BYTES);
        if (!scl_sanitizers_already_holds(to + done, from + done, piece))
            memcpy(to + done, from + done, piece);
    }
}

void scl_rectangle_update(struct scl_rectangle to, struct scl_rectangle from, struct scl_extent extent, size_t first,
                          size_t bytes)
{
    for (struct cursor cursor = seek(extent, first); bytes > 0; next_row(&cursor, extent)) {
        size_t piece = MIN(bytes, extent.row_bytes - cursor.byte);
        update_range(address(to, cursor), address(from, cursor), piece);
        bytes -= piece;
    }
}

static void fill_range(char *to, size_t bytes, const char *pattern, size_t pattern_bytes)
{
    if (!memcmp(pattern, pattern + 1, pattern_bytes - 1)) {
        memset(to, *pattern, bytes);
        return;
    }
    memcpy(to, pattern, pattern_bytes);
    for (size_t done = pattern_bytes, block = done; done < bytes;) {
        size_t piece = MIN(block, bytes - done);
        memcpy(to + done, to, piece);
        done += piece;
        if (block < FILL_BLOCK_BYTES)
            block = done;
    }
}

void scl_rectangle_fill(struct scl_rectangle to, struct scl_extent extent, size_t first, size_t bytes,
                        const char *pattern, size_t pattern_bytes)
{
    if (is_packed(to, extent))
        extent = (struct scl_extent){scl_extent_bytes(extent), 1, 1};
    for (struct cursor cursor = seek(extent, first); bytes > 0; next_row(&cursor, extent)) {
        size_t piece = MIN(bytes, extent.row_bytes - cursor.byte);
        fill_range(address(to, cursor), piece, pattern, pattern_bytes);
        bytes -= piece;
    }
}

static const char *end_of(struct scl_rectangle rectangle, struct scl_extent extent)
{
    return address(rectangle, (struct cursor){extent.row_bytes, extent.rows - 1, extent.slices - 1});
}

bool scl_rectangles_overlap(struct scl_rectangle a, struct scl_extent a_extent, struct scl_rectangle b,
                            struct scl_extent b_extent)
{
    if (scl_extent_bytes(a_extent) == 0 || scl_extent_bytes(b_extent) == 0 || end_of(a, a_extent) <= b.start ||
        end_of(b, b_extent) <= a.start)
        return false;
    /* Walks the rows of both in the order of their addresses. */
    struct cursor in_a = {0}, in_b = {0};
    while (in_a.slice < a_extent.slices && in_b.slice < b_extent.slices) {
        if (address(a, in_a) + a_extent.row_bytes <= address(b, in_b))
            next_row(&in_a, a_extent);
        else if (address(b, in_b) + b_extent.row_bytes <= address(a, in_a))
            next_row(&in_b, b_extent);
        else
            return true;
    }
    return false;
}
