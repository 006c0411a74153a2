/* Compares the memory that a replay leaves with what was captured. */
#pragma once

#include "tools/capture/reader.h"

#include <stdio.h>

struct scl_tolerance {
    uint64_t ulps;
    const char *type; /* Of memory whose type is not known, or NULL. */
};

bool scl_comparison_knows_type(const char *type);

/* `found` has the contents of the block's root. Returns whether the block is as it was after the captured launch, and
 * else says on `out` where it differs. */
bool scl_comparison_check(FILE *out, const struct scl_capture *capture, size_t place, const char *found,
                          const struct scl_tolerance *tolerance);
