/* What a variant with SCL_VARIANT_LINES says of its code, and what one with SCL_VARIANT_COUNTED calls.
 *
 * A *place* is a line of the source, known by its index. The first is the kernel's own, and stands for the code that
 * belongs to no line, such as the loops over work-items.
 */
#pragma once

#include "abi/kernel.h"

struct scl_line_place {
    uint32_t file; /* Counts the result's SCL_TAG_LINE_FILE fields. */
    uint32_t line; /* 0 if the program has no lines. */
};

/* The code from here to the next row. The rows are in order, and the last only marks the end. */
struct scl_line_row {
    int32_t offset_bytes; /* From the entry point. */
    uint32_t place;
};

/* A *site* is one call of the functions below: a number of its own in the upper half, and its place in the lower. An
 * access whose site is 0 is not counted. `trip` tells the trips of the loops around the call apart, so the work-items
 * of a warp that pass the same site and trip would do so together. `item` is the linear id in the group. */

/* These two stand for each access to memory, and make it. Writes to global memory reach only a copy. */
void scl_host_count_move(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, char *to,
                         const char *from, uint64_t bytes);
void scl_host_count_fill(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, char *to,
                         uint32_t value, uint64_t bytes);

void scl_host_count_branch(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item, uint32_t is_taken);
void scl_host_count_work(struct scl_worker *worker, uint64_t site, uint64_t trip, uint32_t item,
                         uint32_t real_operations, uint32_t integer_operations);
