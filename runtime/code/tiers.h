/* Decides which variant of a kernel serves a launch. */
#pragma once

#include "runtime/code/variant.h"

/* `block` holds the launch's arguments. The code may not be ready yet. Returns NULL without memory. Thread-safe. */
struct scl_variant *scl_tiers_choose(struct scl_kernel_info *info, const struct scl_launch *range, const char *block);

/* Whether a variant from scl_tiers_choose has run for long enough to be worth specialising. */
bool scl_tiers_is_hot(const struct scl_variant *baseline);

/* What the optimised tier may know of a launch. */
struct scl_launch_facts {
    const struct scl_launch *range;
    const char *block;
    bool buffers_are_disjoint;
    size_t buffer_bytes; /* Of all its buffers together. */
};

/* Whether it is time for scl_tiers_recall. That is rare, and only one caller is told so. */
bool scl_tiers_should_recall(struct scl_variant *baseline);

/* Makes `baseline` hot at once if an earlier process has left the optimised code for this launch in the cache. */
void scl_tiers_recall(struct scl_variant *baseline, struct scl_launch_facts facts);

/* The variant made for launches like this one, which may not be ready, or `baseline` if there is to be none. It gives
 * the same results. Returns NULL without memory. Thread-safe. */
struct scl_variant *scl_tiers_specialise(struct scl_variant *baseline, struct scl_launch_facts facts);
