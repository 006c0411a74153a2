/* What each architecture's folder provides. */
#pragma once

#include "runtime/base/settings.h"

#include <stdbool.h>
#include <stdint.h>

struct scl_processor {
    struct scl_cpu cpu;    /* The features that the processor has and the operating system enables. */
    unsigned vector_bytes; /* The widest vectors among those features. */
    char name[64];
};

/* `level` caps the features, unless it is SCL_CPU_ANY. */
void scl_arch_detect(struct scl_processor *processor, enum scl_cpu_setting level);

/* Gives a CPU that was detected with this cap all of the level's features: for code that is not run. */
void scl_arch_assume_level(struct scl_cpu *cpu, enum scl_cpu_setting level);

/* Gives this thread the default floating-point mode, or that with denormals flushed. Returns what to restore. */
uint64_t scl_arch_enter_float_mode(bool flush_denormals);
void scl_arch_restore_float_mode(uint64_t saved);

/* Runs function(argument) on the stack that ends at `stack_top`, a multiple of 16. Debuggers can unwind through it. */
void scl_arch_call_on_stack(void *stack_top, void (*function)(void *), void *argument);

/* The same, but first stores in `*exit` a context that returns from this call when it is resumed. With a
 * `stack_top` of NULL, it stays on the caller's stack. */
void scl_arch_call_with_exit(void *stack_top, void (*function)(void *), void *argument, void *volatile *exit);

/* Both take the third argument of a signal's handler. The second makes the handler return into a suspended context. */
uintptr_t scl_arch_interrupted_at(const void *signal_context);
void scl_arch_divert(void *signal_context, void *context);

/* Likewise. Whether the access that faulted was a write. */
bool scl_arch_fault_writes(const void *signal_context);

/* Likewise returns the stack pointer, and sets `*link` to the register that may hold a return address, or to 0. */
uintptr_t scl_arch_interrupted_stack(const void *signal_context, uintptr_t *link);

/* Returns a suspended context that will run entry(argument) on the stack that ends at `stack_top`, a multiple of 16.
 * `entry` must not return: it ends by switching away for good. */
void *scl_arch_make_context(void *stack_top, void (*entry)(void *), void *argument);

/* Suspends the caller into `*suspended` and resumes `next`. The floating-point mode is not switched. */
void scl_arch_switch_context(void **suspended, void *next);

/* A hint for each turn of a loop that waits for another thread. */
void scl_arch_relax(void);
