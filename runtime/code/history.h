/* What launches have shown of a kernel, in this process and in earlier ones.
 *
 * It is one small entry of the disk cache. Processes that run at once do not add up: the last to save prevails. Nothing
 * in it is trusted for correctness, since each launch is checked against the key of its code. Thread-safe.
 */
#pragma once

#include "runtime/cache/cache.h"
#include "runtime/code/tournament.h"

/* What has been seen of an integer parameter. The fields that change are only hints: any order will do. */
struct scl_integer {
    uint32_t index;
    _Atomic bool has_varied; /* Ever. */
    _Atomic bool is_steady;  /* It has not since runtime/code/tiers.c set this. */
    _Atomic uint64_t value;  /* In the latest launch. */
};

struct scl_history {
    struct scl_kernel_info *info;
    struct scl_cache_key key;
    _Atomic(struct scl_tournament *) tournaments; /* Grows at its head, under the lock, and is read without it. */

    /* Only hints: any order will do. */
    _Atomic uint64_t baseline_ns; /* Of the launches that no tournament served, since the last was created. */
    _Atomic bool has_run_large;
    /* This process's launches, and when it is time for each of three chores by that count. */
    _Atomic uint64_t run_ns, review_ns, refine_ns, save_ns;

    pthread_mutex_t lock; /* Also held while it is saved. */
    uint32_t integer_count;
    struct scl_integer integers[];
};

/* Returns the kernel's history, which has then seen the arguments in `block`. The first call reads it from the cache.
 * Returns NULL without memory. */
struct scl_history *scl_history_watch(struct scl_kernel_info *info, const char *block);

/* Returns the tournament with the same key, or else adds one. Returns NULL without memory. */
struct scl_tournament *scl_history_enter(struct scl_history *history, const struct scl_standings *standings);

/* Writes it to the cache, and sets when to do so again. */
void scl_history_save(struct scl_history *history);
