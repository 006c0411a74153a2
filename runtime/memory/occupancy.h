/* A set of boxes of bytes. None is empty, and no two overlap. Adding or removing one takes about as long however many
 * there are. Not thread-safe. */
#pragma once

#include "runtime/base/list.h"
#include "runtime/base/opencl.h"
#include "runtime/memory/rectangle.h"

/* Zeroed, it is empty. */
struct scl_occupancy {
    struct scl_list few; /* The first boxes, which are compared whole. */
    unsigned few_count;
    void *tree; /* Each row of the others. */
};

struct scl_occupant {
    struct scl_rectangle rectangle; /* The caller sets this and the next. */
    struct scl_extent extent;
    struct scl_link in_few;
    struct scl_row *rows; /* Owned. NULL for one of the few. */
    size_t row_count;
};

/* Returns CL_SUCCESS, CL_INVALID_OPERATION if the box overlaps one of the set, or CL_OUT_OF_HOST_MEMORY. */
cl_int scl_occupancy_add(struct scl_occupancy *occupancy, struct scl_occupant *occupant);
void scl_occupancy_remove(struct scl_occupancy *occupancy, struct scl_occupant *occupant);
