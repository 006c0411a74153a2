/* Inlines long chains of calls in linear time. */
#pragma once

#include "compiler/ir/unit.h"

/* If the calls of `alwaysinline` functions nest deeply, inlines them all. Otherwise leaves them to `inline-marked`,
 * which keeps more of what `restrict` promises. Calls within a cycle stay. */
void scl_flatten_deep_calls(struct scl_unit *unit);
