/* Gets a thread out of code that has faulted or run out of time, so that the process lives. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a guarded call ended. */
struct scl_abort {
    enum scl_abort_cause {
        SCL_ABORT_NONE,
        SCL_ABORT_NO_MEMORY,
        SCL_ABORT_ADDRESS, /* It touched `address`. */
        SCL_ABORT_ACCESS,  /* The processor refused an access without telling the address. */
        SCL_ABORT_INSTRUCTION,
        SCL_ABORT_TIMEOUT,
        SCL_ABORT_ABANDONED, /* What it waited for has failed. */
    } cause;
    uintptr_t address;
    bool is_near_stack; /* The address is just beyond an end of the call's stack. */
};

struct scl_guarded_call {
    void (*function)(void *);
    void *argument;
    size_t stack_bytes;
    bool flush_denormals;
    /* 0, or a time by scl_clock_now_ns after which the call is abandoned as soon as it is running `code`: elsewhere it
     * might hold a lock. */
    uint64_t deadline_ns;
    const char *code;
    size_t code_bytes;
};

/* Calls the function as scl_stack_call does. A fault is caught only if SOFTCL_FAULTS and the application's own
 * handlers, as they stand at the first call, allow it. Calls must not nest. */
struct scl_abort scl_fault_guard(const struct scl_guarded_call *call);

/* Installs the handler for the highest real-time signal that has none, and returns that signal, or 0. Call it once. */
int scl_fault_take_signal(void (*handler)(int, siginfo_t *, void *));

/* Ends the guarded call that this thread is in. */
_Noreturn void scl_fault_abort(enum scl_abort_cause cause);

/* Is offered each SIGSEGV of any thread before anything else is. Returns true if the access is to be tried again. */
typedef bool scl_fault_claim(uintptr_t address, const void *signal_context, bool is_in_guard);

/* Puts a handler in front of any of the application's, which still gets every other fault. Always give it the same
 * function, on one thread at a time. Returns false if SOFTCL_FAULTS forbids that, or the application keeps taking the
 * signal back. */
bool scl_fault_intercept(scl_fault_claim *claim);
