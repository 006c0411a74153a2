/* The driver's own threads, and the state that it keeps for any thread, the application's included. */
#pragma once

#include <signal.h>
#include <stdbool.h>

enum scl_thread_slot {
    SCL_THREAD_STACK,   /* runtime/process/stack.c */
    SCL_THREAD_SCRATCH, /* runtime/process/scratch.c */
    SCL_THREAD_GUARD,   /* runtime/process/fault.c */
    SCL_THREAD_KERNEL,  /* runtime/host/worker.c */
    SCL_THREAD_UPCALL,  /* runtime/process/upcall.c */
    SCL_THREAD_RANGES,  /* runtime/schedule/placement.c */
    SCL_THREAD_CHECKER,
    SCL_THREAD_SCREEN,   /* runtime/check/screen/screen.c */
    SCL_THREAD_SAMPLING, /* runtime/diagnose/profiler/sampling.c */
    SCL_THREAD_SLOT_COUNT,
};

/* What the calling thread last put in the slot, or NULL. Safe in a signal's handler. */
void *scl_thread_get(enum scl_thread_slot slot);

/* Fills the calling thread's slot. destroy(value) runs if the thread ends with the value still there, and it is not
 * NULL. Returns false without memory. */
bool scl_thread_set(enum scl_thread_slot slot, void *value, void (*destroy)(void *));

/* Blocks just the asynchronous signals on the calling thread, and gives its mask as it was. */
void scl_thread_block_signals(sigset_t *usual);

/* Starts a detached thread that takes no asynchronous signal, is in the default floating-point mode, and may use every
 * CPU of the device. Its stack is of the size that the application's code expects. `name` has at most 15 characters.
 * A child process inherits none of these threads. */
bool scl_thread_start(const char *name, void *(*function)(void *), void *argument);
