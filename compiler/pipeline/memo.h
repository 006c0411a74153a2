/* The results that this process has generated lately, by the simplified IR that they came from.
 *
 * Programs often differ in ways that leave a kernel's IR the same: in another kernel, an unused macro, a type's sign or
 * a helper function. Most of the work on a small kernel comes after that point, and need not be repeated for those.
 * Any thread may call these functions.
 */
#pragma once

#include "compiler/lower/lowering.h"

/* One job's dealings with the memo. It starts as zeros. */
struct scl_memo_lookup {
    uint64_t low, high;      /* A hash of all that decides the result. Zeros if it is not worth remembering. */
    struct scl_record found; /* The whole result of an earlier job, or empty. The job's caller frees its data. */
};

/* Fills in the generation's lookup, and returns whether a result was found.
 * Requires: the item function exists, and the plan and the group function do not. */
bool scl_memo_recall(const struct scl_lowering *lowering);

/* Keeps a copy of a successful job's result, perhaps in place of another. */
void scl_memo_add(const struct scl_memo_lookup *lookup, struct scl_bytes result);
