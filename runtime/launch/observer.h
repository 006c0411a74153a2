/* How the checker, which lies above this layer, follows the launches whose mode says that they are observed. */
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
};

struct scl_launch_observer {
    /* A run of the launch is about to start. Fills `run`, or returns false without memory. */
    bool (*begin)(const struct scl_checked_launch *launch, struct scl_run_observer *run);

    /* No thread runs it any more. `state` is the run's. */
    void (*end)(void *state);

    /* Likewise for a run of the kernel's screen. The first returns false if that cannot judge the launch. The second is
     * told whether every group has ended well, and returns whether the launch is done. If not, its writes are undone. */
    bool (*begin_screen)(const struct scl_checked_launch *launch, struct scl_run_observer *run);
    bool (*end_screen)(void *state, bool has_passed);
};

/* Set before any launch exists, if the checker is on. Else NULL. */
extern const struct scl_launch_observer *scl_launch_observer;
