/* The work behind an event: a range of independent steps. Kernels, copies and fills are all commands.
 *
 * A kind of command embeds struct scl_command as its first member. Its hooks run with no lock held, on a worker or on
 * an application thread that waits. That thread's stack may be small and its floating-point mode odd: see
 * `stack_bytes`, and scl_stack_call. State for each thread goes in a slot of runtime/process/thread.h.
 */
#pragma once

#include "runtime/base/opencl.h"

#include <stdbool.h>

struct scl_command;
struct scl_record;

/* Each hook but `finish` may be NULL. A negative result fails the event with that status. */
struct scl_command_hooks {
    /* Runs when all that the command waits for has completed, and again for each further round. It may take long, and
     * may set the fields of struct scl_command. */
    cl_int (*prepare)(struct scl_command *command);

    /* Runs `count` steps, at least one. Several threads call it at once, and each many times. After a failure, the
     * steps that have not begun are skipped. */
    cl_int (*run)(struct scl_command *command, uint64_t first, uint64_t count);

    /* Runs exactly once, after every other hook has returned and before the event completes: also when the command
     * never ran, because something that it waited for failed or because it could not be enqueued. `status` is
     * CL_COMPLETE or the failure. It delivers any output, drops what the command holds, and frees the command. */
    void (*finish)(struct scl_command *command, cl_int status);

    /* Runs when a round's steps have all succeeded, and `cost_ns` is the time that they took. Returns whether the
     * command has another round, which starts at `prepare`. */
    bool (*advance)(struct scl_command *command);

    /* Adds each of its uses of memory, as runtime/memory/use.h has them. Only an observer asks. */
    void (*list_uses)(const struct scl_command *command, struct scl_record *uses);
};

/* A cost for work that has never been timed. It is treated as large. */
#define SCL_COST_UNKNOWN UINT64_MAX

struct scl_command {
    const struct scl_command_hooks *hooks;
    uint64_t step_count;

    /* A guess at the time that all the steps would take on one thread, read at submission and again after `prepare`.
     * Cheap commands wake no thread and run on one, and large ones are shared at once. A guess that proves far too low
     * is corrected while the command runs. When `finish` is told CL_COMPLETE, this holds the time that was measured,
     * summed over the threads, from which to guess better next time. */
    uint64_t cost_ns;
    bool discounts_waits; /* That time leaves out any wait for a CPU, at the price of two system calls a thread. */
    bool is_solitary;     /* Its steps exclude each other, so a second thread would only wait. */

    /* The stack that its steps need, beyond a few frames, or SCL_STACK_ANY. A waiting thread that lacks it leaves the
     * rest of its wait to a proxy thread. Read while the command is in a ready queue. */
    size_t stack_bytes;

    const char *name; /* For traces. NULL if the type of its event says enough. */
    cl_event event;   /* Set at submission. */
};
