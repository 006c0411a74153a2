/* The splits of a group on the vector engine. builtins/abi.h declares what generated code calls. */
#pragma once

#include "builtins/abi.h"

/* Frees those that a failed call has left behind. */
void scl_splits_discard(struct scl_worker *worker);
