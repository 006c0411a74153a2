/* Stacks that the driver owns, because the calling thread's may be tiny. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Runs function(argument) on this thread, on a guarded stack of at least `bytes`, in the default floating-point mode
 * or in that with denormals flushed. The caller's mode is restored. Returns false, having run nothing, without memory.
 *
 * Each thread keeps its stack for the next call, which then costs a few nanoseconds. Calls may nest.
 */
bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument);
