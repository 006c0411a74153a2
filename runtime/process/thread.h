/* The driver's own threads, and the state that it keeps for any thread, the application's included. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum scl_thread_slot {
    SCL_THREAD_STACK,   /* runtime/process/stack.c */
    SCL_THREAD_SCRATCH, /* runtime/process/scratch.c */
    SCL_THREAD_GUARD,   /* runtime/process/fault.c */
    SCL_THREAD_KERNEL,  /* runtime/kernel/worker.c */
    SCL_THREAD_CHECKER,
    SCL_THREAD_SLOT_COUNT,
};

/* What the calling thread last put in the slot, or NULL. Safe in a signal's handler. */
void *scl_thread_get(enum scl_thread_slot slot);

/* Fills the calling thread's slot. destroy(value) runs if the thread ends with the value still there, and it is not
 * NULL. Returns false without memory. */
bool scl_thread_set(enum scl_thread_slot slot, void *value, void (*destroy)(void *));

/* Starts a detached thread that takes no asynchronous signal, is in the default floating-point mode, and may use every
 * CPU of the device. Its stack is of the size that the application's code expects. `name` has at most 15 characters.
 * A child process inherits none of these threads. */
bool scl_thread_start(const char *name, void *(*function)(void *), void *argument);

/* Runs function(argument) on a new thread of that kind with a stack of `stack_bytes`, and waits for it to end. */
bool scl_thread_call(const char *name, size_t stack_bytes, void *(*function)(void *), void *argument);
