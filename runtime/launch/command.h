/* The state of a launch's command. create.c fills it in, and launch.c runs it. */
#pragma once

#include "runtime/code/steering.h"
#include "runtime/launch/launch.h"
#include "runtime/launch/observer.h"

struct scl_launch_command {
    struct scl_command command;
    size_t bytes; /* With all that follows it. */
    struct scl_launch range;
    struct scl_device_enqueue enqueue;
    cl_context context;           /* The event holds it. */
    struct scl_module *module;    /* Retained. */
    struct scl_kernel_info *info; /* Never the screen's. */
    const struct scl_mode *mode;  /* The kernel's, or its screen's. */
    struct scl_steering steering; /* Its baseline is NULL for an empty range. */
    uint64_t item_count;
    unsigned units;
    uint64_t asked_size[3]; /* The local size before it was planned. */
    uint64_t deadline_ns;
    struct scl_account *account; /* While it runs under `softcl profile`. Else NULL. */
    uint64_t started_ns;         /* Then 0 for a cheap launch, whose cost will do for its time. */
    uint64_t shuffle_key;        /* Or 0. */
    uint64_t local_argument_bytes;
    atomic_bool has_complained;       /* Set by the first thread to fail. */
    atomic_bool has_given_up;         /* Likewise, in the run of a screen. */
    char *block;                      /* Follows `held`. */
    struct scl_span *spans;           /* Follows `held` too, if the kernel checks its bounds. Else NULL. */
    struct scl_argument *arguments;   /* A copy, if any tool follows the launch. Else NULL. */
    struct scl_run_observer observer; /* Then of the run in progress. Else its state is NULL. */
    struct scl_snapshot *snapshot;    /* Of the run in progress, or NULL. A child borrows its parent's. */
    bool runs_alone;                  /* The capturer wants the run in progress on one thread. */
    bool follows_screen;              /* The next run takes the place of one in which the screen gave up. */
    bool has_addresses; /* The application knows where an argument points, so other pointers may reach it too. */
    /* NULL unless the kernel may wait. Then the steps only say how many groups to run, and this says which. */
    struct scl_dispatcher *dispatcher;
    cl_command_queue *queues; /* Held. They take the end of `held`. */
    uint32_t held_count, queue_count;
    cl_mem held[];
};

extern const struct scl_command_hooks scl_launch_hooks;

/* Chooses the local size and the baseline variant. `info` is the kernel's or its screen's. Returns false without
 * memory.
 */
bool scl_launch_plan(struct scl_launch_command *launch, struct scl_kernel_info *info);
