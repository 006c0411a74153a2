/* Stacks that the driver owns, because the calling thread's may be tiny. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs function(argument) on this thread, on a guarded stack of at least `bytes`, in the default floating-point mode
 * or in that with denormals flushed. The caller's mode is restored. Returns false, having run nothing, without memory.
 *
 * Each thread keeps its stack for the next call, which then costs a few nanoseconds. Calls may nest.
 */
bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument);

/* What a signal's handler needs to end a call early. */
struct scl_stack_exit {
    void *volatile context; /* While the function runs: resuming it ends the call as if that had returned. Else NULL. */
    uintptr_t mapping;      /* The stack, with the guards at its ends. */
    size_t mapping_bytes;
};

bool scl_stack_call_with_exit(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument,
                              struct scl_stack_exit *exit);
