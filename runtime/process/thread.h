/* The driver's own threads, and the state that it keeps for any thread, the application's included. */
#pragma once

#include <stdbool.h>

enum scl_thread_slot {
    SCL_THREAD_STACK,  /* runtime/process/stack.c */
    SCL_THREAD_GUARD,  /* runtime/process/fault.c */
    SCL_THREAD_KERNEL, /* The arenas and fibers that kernels run with. */
    SCL_THREAD_CHECKER,
    SCL_THREAD_SLOT_COUNT,
};

/* What the calling thread last put in the slot, or NULL. */
void *scl_thread_get(enum scl_thread_slot slot);

/* The same, but safe in a signal's handler on any thread: a thread's first look at its slots may allocate. */
void *scl_thread_get_in_handler(enum scl_thread_slot slot);

/* Fills the calling thread's slot. destroy(value) runs if the thread ends with the value still there, and it is not
 * NULL. Returns false without memory. */
bool scl_thread_set(enum scl_thread_slot slot, void *value, void (*destroy)(void *));

/* Starts a detached thread that takes no asynchronous signal, is in the default floating-point mode, and may use every
 * CPU of the device. `name` has at most 15 characters. A child process inherits none of these threads. */
bool scl_thread_start(const char *name, void *(*function)(void *), void *argument);
