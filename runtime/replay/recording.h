/* What a command buffer holds: its commands, in the order in which they were recorded, which is an order in which they
 * can run.
 *
 * Nobody changes a recording or a recorded command once it is shared, so a replay is not affected by what happens to
 * its command buffer after it was enqueued.
 */
#pragma once

#include "runtime/launch/launch.h"

/* What a launch is made from. */
struct scl_dispatch {
    cl_kernel kernel; /* A clone that the application does not know. NULL for any other command. */
    struct scl_kernel_info *info;
    cl_device_id device;
    struct scl_launch range; /* As scl_launch_create takes it. */
};

struct scl_recorded {
    atomic_size_t references;
    /* It runs any number of times, and is finished when this dies. NULL for a launch that still lacks arguments. */
    struct scl_command *command;
    struct scl_dispatch dispatch;
    atomic_bool is_taken;     /* Set by the replay that runs a launch's `command`. Another then makes its own. */
    _Atomic uint64_t cost_ns; /* When it was last timed, or SCL_COST_UNKNOWN. Only a hint: any order will do. */
};

/* A command or a barrier, with the order that the application asked for. */
struct scl_sync_point {
    uint32_t call;
    bool is_barrier, follows_all;
    cl_uint wait_count;
    cl_sync_point_khr wait_list[];
};

struct scl_recording {
    atomic_size_t references;
    size_t count, capacity;
    struct scl_recorded **commands; /* Retained. */
    struct scl_record script;       /* A field for each struct scl_sync_point, if an observer follows commands. */
};

/* Takes the command and the reference to the dispatch's kernel, even on failure. Returns NULL without memory. */
struct scl_recorded *scl_recorded_create(struct scl_command *command, const struct scl_dispatch *dispatch);
void scl_recorded_release(struct scl_recorded *recorded);

/* Returns a recording with the commands of `original`, or with none if that is NULL. Returns NULL without memory. */
struct scl_recording *scl_recording_create(const struct scl_recording *original);
struct scl_recording *scl_recording_retain(struct scl_recording *recording);

/* Accepts NULL. Hold no lock: the last use of a memory object may call the application. */
void scl_recording_release(struct scl_recording *recording);

/* Takes the reference, unless it returns false for want of memory. */
bool scl_recording_append(struct scl_recording *recording, struct scl_recorded *recorded);

/* Whether every launch has its arguments. */
bool scl_recording_is_complete(const struct scl_recording *recording);
