/* Runs the trips of one work-item's loop in lanes, as far as their order does not matter.
 *
 * LLVM refuses a loop that adds up reals, or whose stores may collide. But most of such a loop's work is usually its
 * *slice*: what can be computed for a later trip before the earlier ones have run. So the slice is widened, and
 * computes a *chunk* of trips at once. The loop itself keeps the rest, in the original order, and reads the slice's
 * results.
 *
 *     for (j = 0; j < n; j++) {           for (j = 0; j < n; j++) {
 *         term = exp(x[j] * a);     =>        if (j % 32 == 0) terms[0..31] = exp(x[j..j + 31] * a);
 *         sum += term;                        sum += terms[j % 32];
 *     }                                   }
 */
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/vector/analysis/objects.h"

enum { SCL_CHUNK_TRIPS = 32 };

/* A phi of the header that needs nothing but cheap arithmetic on such phis, so that it can run ahead. */
struct scl_recurrence {
    LLVMValueRef phi, next;
    int64_t step; /* If not 0, each trip adds this, in bytes for a pointer. */
};

struct scl_slice {
    struct scl_unit *unit;
    const struct scl_cfg *cfg;
    unsigned header, end;

    struct scl_recurrence *recurrences;
    unsigned recurrence_count;
    struct scl_values advancing; /* The instructions that compute their next values, in order. */

    bool *has_block;           /* From the header on: whether the slice can tell that a trip runs the block. */
    struct scl_map members;    /* Its instructions, and the recurrences. */
    struct scl_values inputs;  /* What it uses from before the loop. */
    struct scl_values results; /* What the rest of the loop takes from it. */

    /* NULL, or the result that is the loop's filter, if idle trips can be jumped over. Then it is `idle_when`. */
    LLVMValueRef filter;
    bool idle_when;
};

/* slice.c. Returns false if the loop at `header` has none. Requires: loops are formed. */
bool scl_slice_find(struct scl_slice *slice, const struct scl_objects *objects);

/* function.c: adds a function that returns the results of one trip, as a struct. After the ids, it takes the number of
 * the chunk's last trip, the inputs, and the recurrences. The lane is the trip's number in the chunk. A recurrence with
 * a step is given as it is on the first trip. */
LLVMValueRef scl_slice_add_function(struct scl_lowering *lowering, const struct scl_slice *slice, bool chunks_are_full);

/* The value of a recurrence with a step, `trips` after it was `start`. `trips` is an i32. */
LLVMValueRef scl_slice_advance(struct scl_unit *unit, const struct scl_recurrence *recurrence, LLVMValueRef start,
                               LLVMValueRef trips);

/* chunks.c: makes the loop take its results from `widened`, which is that function for a gang of a chunk's size.
 * `back_edges` is an i64. */
void scl_slice_feed_loop(struct scl_lowering *lowering, const struct scl_slice *slice, LLVMValueRef widened,
                         struct scl_gang gang, LLVMValueRef back_edges);
