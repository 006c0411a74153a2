/* How the tools that lie above this layer follow launches: the checker those whose mode says that they are observed,
 * and the capturer all. */
#pragma once

#include "runtime/host/worker.h"
#include "runtime/launch/kernel.h"

/* All of these outlast the run. */
struct scl_checked_launch {
    const struct scl_kernel_info *info;
    const struct scl_check_tables *tables;
    const struct scl_code *code;
    const struct scl_launch *range;
    const struct scl_argument *arguments; /* Whose memory objects are held. */
    const char *block;
    bool may_reach_host_memory;
    struct scl_snapshot *snapshot; /* The capturer's, of this launch or of the one that it descends from. Or NULL. */
    cl_event event;
};

struct scl_launch_observer {
    /* A run of the launch is about to start. Fills `run`, or returns false without memory. */
    bool (*begin)(const struct scl_checked_launch *launch, struct scl_run_observer *run);

    /* No thread runs it any more. `state` is the run's. */
    void (*end)(void *state);

    /* Likewise for a run of the kernel's screen. The first returns false if that cannot judge the launch. The second is
     * told whether every group has ended well, and returns whether the launch is done. If not, its writes are undone.
     */
    bool (*begin_screen)(const struct scl_checked_launch *launch, struct scl_run_observer *run);
    bool (*end_screen)(void *state, bool has_passed);
};

/* Set before any launch exists, if the checker is on. Else NULL. */
extern const struct scl_launch_observer *scl_launch_observer;

/* All of these outlast the run. */
struct scl_captured_launch {
    const struct scl_kernel_info *info;
    cl_context context;
    const struct scl_launch *range;
    const uint64_t *asked_size; /* The local size before it was planned. */
    const struct scl_argument *arguments;
    const char *block;
    cl_command_queue default_queue; /* On the device, or NULL. */
    bool shares_words;              /* As in struct scl_code. */
    bool follows_screen;            /* It has begun once before, but its screen gave up. */
};

struct scl_launch_capturer {
    /* A run of a launch from the host is about to start. Returns NULL if it is not to be captured, or cannot be. May
     * set `*runs_alone`, to keep the run to one thread. */
    struct scl_snapshot *(*begin)(const struct scl_captured_launch *launch, bool *runs_alone);

    /* Saves the snapshot, unless that has been done, and returns its number. Thread-safe. */
    uint64_t (*keep)(struct scl_snapshot *snapshot);

    /* The run and its children are over. Frees the snapshot. */
    void (*end)(struct scl_snapshot *snapshot, bool has_succeeded);
};

/* Set before any launch exists, if launches are captured. Else NULL. */
extern const struct scl_launch_capturer *scl_launch_capturer;
