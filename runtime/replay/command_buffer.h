/* Command buffers, and the handles by which their launches can be changed. Thread-safe. */
#pragma once

#include "runtime/replay/recording.h"
#include "runtime/schedule/queue.h"

struct _cl_command_buffer_khr {
    struct scl_object object;
    cl_command_queue queue; /* Held. */
    struct scl_properties properties;

    pthread_mutex_t lock;                      /* Guards the rest. */
    _Atomic cl_command_buffer_state_khr state; /* May be read without it, as may the next. */
    _Atomic cl_sync_point_khr last_point;      /* They count from 1. */
    struct scl_recording *recording;           /* Shared only once the buffer is finalised. */
    cl_mutable_command_khr newest_handle;      /* The buffer holds them all. */
};

/* Constant once it is in a buffer. */
struct _cl_mutable_command_khr {
    struct scl_object object;
    cl_command_buffer_khr buffer;
    cl_mutable_command_khr older;
    size_t index;     /* In the buffer's recording. */
    cl_kernel kernel; /* Held. The application's own. */
    struct scl_properties properties;
};

/* Copies the list. Returns NULL without memory. */
cl_command_buffer_khr scl_command_buffer_create(cl_command_queue queue, struct scl_properties properties);

/* Returns a held handle that is in no buffer yet, or NULL without memory. */
cl_mutable_command_khr scl_command_buffer_create_handle(cl_kernel kernel, struct scl_properties properties);

/* What a new command waits for, and where its sync point goes. */
struct scl_sync_points {
    cl_uint wait_count;
    const cl_sync_point_khr *wait_list;
    cl_sync_point_khr *point_out; /* Or NULL. */
    uint32_t call;                /* The application's, for the observer. */
};

/* Adds a command, or a barrier if `recorded` is NULL, and gives its sync point. Takes `recorded`, and `handle` unless
 * that is NULL, whatever happens. Returns CL_INVALID_OPERATION if the buffer is finalised, or CL_OUT_OF_HOST_MEMORY. */
cl_int scl_command_buffer_add(cl_command_buffer_khr buffer, struct scl_recorded *recorded,
                              cl_mutable_command_khr handle, const struct scl_sync_points *points);

/* Returns false if it already was finalised. */
bool scl_command_buffer_finalise(cl_command_buffer_khr buffer);

/* The recording of a finalised buffer, retained. */
struct scl_recording *scl_command_buffer_recording(cl_command_buffer_khr buffer);

/* Makes `changed` the buffer's recording, and retains it. Returns false if its recording is no longer `original`. */
bool scl_command_buffer_replace(cl_command_buffer_khr buffer, struct scl_recording *original,
                                struct scl_recording *changed);

/* The range that the handle's launch has now. */
struct scl_launch scl_command_buffer_range(cl_mutable_command_khr handle);
