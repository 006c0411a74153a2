/* The splits of a group on the vector engine. abi/kernel.h declares what generated code calls. */
#pragma once

#include "abi/kernel.h"

/* Frees those that a failed call has left behind. */
void scl_splits_discard(struct scl_worker *worker);
