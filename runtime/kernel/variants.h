/* Decides which variant of a kernel serves a launch. */
#pragma once

#include "runtime/kernel/routine.h"

/* `block` holds the launch's arguments. The code may not be ready yet. Returns NULL without memory. Thread-safe. */
struct scl_routine *scl_variants_choose(struct scl_definition *definition, const struct scl_launch *range,
                                        const char *block);
