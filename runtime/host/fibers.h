/* Work-items that take turns on one thread. abi/kernel.h declares what generated code calls. */
#pragma once

#include "abi/kernel.h"

/* Calls function(argument) on the worker's main stack, even from a fiber, whose own stack is small. */
void scl_fibers_call_outside(struct scl_worker *worker, void (*function)(void *), void *argument);
