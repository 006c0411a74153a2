/* Which stack a call runs on.
 *
 * A worker or a proxy thread switches to a guarded stack of the size that a kernel needs. Any other thread may be known
 * to a garbage collector, which scans from its stack pointer, so it never leaves its own stack.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A need that only a worker or a proxy thread meets. */
#define SCL_STACK_ANY SIZE_MAX

/* Makes the calling thread one that switches stacks. It must be one of the driver's. */
void scl_stack_allow_switching(void);
bool scl_stack_switches(void);

/* How much stack a call from here can have: SCL_STACK_ANY on a thread that switches, and 0 where that is not known, as
 * in a coroutine. */
size_t scl_stack_available_bytes(void);

/* Whether the address lies in the stack of this thread, or of the process's first. */
bool scl_stack_holds(const void *address);

/* What a signal's handler needs to end a call early. */
struct scl_stack_exit {
    void *volatile context; /* While the function runs: resuming it ends the call as if that had returned. Else NULL. */
    uintptr_t mapping;      /* The stack, with the guards at its ends. Empty if it is the thread's own. */
    size_t mapping_bytes;
};

/* Runs function(argument) on this thread with `bytes` of stack, in the default floating-point mode or in that with
 * denormals flushed. The caller's mode is restored. Returns false, having run nothing, without memory.
 *
 * Requires: the thread switches, or has the room. Calls must not nest.
 */
bool scl_stack_call(size_t bytes, bool flush_denormals, void (*function)(void *), void *argument,
                    struct scl_stack_exit *exit);

/* Makes a long call on a large stack, which is unmapped afterwards. Any thread may, as a last resort where no proxy
 * thread can be started: its signals are blocked meanwhile, so a collector finds it only once it is back. */
bool scl_stack_call_unseen(size_t bytes, void (*function)(void *), void *argument);
