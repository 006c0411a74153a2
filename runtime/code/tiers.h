/* Decides which variant of a kernel serves a launch, and when another is worth making. Thread-safe. */
#pragma once

#include "runtime/code/history.h"
#include "runtime/code/keys.h"

/* Returns the baseline variant, which may not be ready, or NULL without memory. `block` holds the launch's arguments.
 */
struct scl_variant *scl_tiers_choose(struct scl_kernel_info *info, const struct scl_launch *range, const char *block);

/* The rest are for a kernel whose mode specialises, and whose program's variables are ready. */

/* The tournament that suits the launch best, or NULL. Its champion is ready if this or an earlier process has made it.
 */
struct scl_tournament *scl_tiers_find(const struct scl_variant *baseline, const struct scl_launch_facts *facts);

/* Creates one for launches like this, but asks for no code. Returns NULL without memory. */
struct scl_tournament *scl_tiers_promote(const struct scl_variant *baseline, const struct scl_launch_facts *facts,
                                         bool is_large);

/* How a launch has come on. Times are summed over its threads. */
struct scl_progress {
    uint64_t further_ns;  /* Since the last report. */
    uint64_t total_ns;    /* Since its start. */
    uint64_t expected_ns; /* For all of it, or 0 if that is not known or it has ended. */
    bool has_ended;
};

/* Counts the time, and asks for the code that it pays for. `tournament` is the launch's, or NULL. Returns the same, or
 * one that the launch has earned. */
struct scl_tournament *scl_tiers_count(const struct scl_variant *baseline, struct scl_tournament *tournament,
                                       const struct scl_launch_facts *facts, struct scl_progress progress);
