/* Keeps a few boxes in a list, which costs nothing for each row, and any more in a tree of rows. */
#include "runtime/memory/occupancy.h"

#include <search.h>
#include <stdlib.h>

enum { MOST_FEW = 8 };

struct scl_row {
    const char *start, *end;
};

/* Rows that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct scl_row *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

/* Rows without gaps between them count as one. */
static struct scl_extent join_rows(struct scl_rectangle rectangle, struct scl_extent extent)
{
    if (extent.rows == 1 || rectangle.row_pitch == extent.row_bytes)
        extent = (struct scl_extent){extent.row_bytes * extent.rows, 1, extent.slices};
    if (extent.rows == 1 && rectangle.slice_pitch == extent.row_bytes)
        extent = (struct scl_extent){extent.row_bytes * extent.slices, 1, 1};
    return extent;
}

static struct scl_row row_at(struct scl_rectangle rectangle, struct scl_extent extent, size_t index)
{
    const char *start =
        rectangle.start + index / extent.rows * rectangle.slice_pitch + index % extent.rows * rectangle.row_pitch;
    return (struct scl_row){start, start + extent.row_bytes};
}

static bool overlaps(const struct scl_occupancy *occupancy, struct scl_rectangle rectangle, struct scl_extent extent)
{
    for (struct scl_link *link = occupancy->few.first; link; link = link->next) {
        const struct scl_occupant *other = SCL_ELEMENT(link, struct scl_occupant, in_few);
        if (scl_rectangles_overlap(rectangle, extent, other->rectangle, other->extent))
            return true;
    }
    for (size_t i = 0; occupancy->tree && i < extent.rows * extent.slices; i++) {
        struct scl_row row = row_at(rectangle, extent, i);
        if (tfind(&row, &occupancy->tree, compare))
            return true;
    }
    return false;
}

cl_int scl_occupancy_add(struct scl_occupancy *occupancy, struct scl_occupant *occupant)
{
    struct scl_extent extent = occupant->extent = join_rows(occupant->rectangle, occupant->extent);
    if (overlaps(occupancy, occupant->rectangle, extent))
        return CL_INVALID_OPERATION;
    occupant->rows = NULL;
    if (occupancy->few_count < MOST_FEW) {
        occupancy->few_count++;
        scl_list_append(&occupancy->few, &occupant->in_few);
        return CL_SUCCESS;
    }
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): no box is empty.
    occupant->rows = calloc(extent.rows * extent.slices, sizeof *occupant->rows);
    if (!occupant->rows)
        return CL_OUT_OF_HOST_MEMORY;
    for (occupant->row_count = 0; occupant->row_count < extent.rows * extent.slices; occupant->row_count++) {
        struct scl_row *row = &occupant->rows[occupant->row_count];
        *row = row_at(occupant->rectangle, extent, occupant->row_count);
        if (!tsearch(row, &occupancy->tree, compare)) {
            scl_occupancy_remove(occupancy, occupant);
            return CL_OUT_OF_HOST_MEMORY;
        }
    }
    return CL_SUCCESS;
}

void scl_occupancy_remove(struct scl_occupancy *occupancy, struct scl_occupant *occupant)
{
    if (!occupant->rows) {
        occupancy->few_count--;
        scl_list_remove(&occupancy->few, &occupant->in_few);
        return;
    }
    for (size_t i = 0; i < occupant->row_count; i++)
        tdelete(&occupant->rows[i], &occupancy->tree, compare);
    free(occupant->rows);
}
