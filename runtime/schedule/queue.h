/* A command queue, which only decides what each new event must wait for. */
#pragma once

#include "runtime/base/list.h"
#include "runtime/context/context.h"
#include "runtime/schedule/pending_error.h"

struct _cl_command_queue {
    struct scl_object object;
    cl_context context;                       /* Held. */
    cl_device_id device;                      /* The context holds it. */
    _Atomic cl_command_queue_properties mode; /* Only clSetCommandQueueProperty changes it. */
    struct scl_properties properties;
    uint32_t capacity_bytes;     /* Of a queue on the device. */
    _Atomic uint64_t used_bytes; /* By its commands that have not finished. Atomic additions only. */
    void *observed;              /* It belongs to the observer of runtime/schedule/observer.h. */

    /* Guarded by the scheduler's lock. */
    struct scl_link in_context;
    bool is_default;            /* On its device. */
    struct scl_list unfinished; /* Events, oldest first. */
    cl_event barrier;           /* The newest unfinished event that all later ones wait for. */
    uint64_t submitted_count;
    struct scl_pending_error *error; /* Of one of its commands, or of one that they waited for. Or NULL. */

    atomic_bool has_had_error; /* Set with `error`, and read without the lock. */
};

/* Copies the list. Returns NULL without memory. */
cl_command_queue scl_queue_create(cl_context context, cl_device_id device, cl_command_queue_properties mode,
                                  struct scl_properties properties);

/* Waits for all that is in the queue now. Returns false if that leaves an unreported pending error, which the caller
 * tells. */
bool scl_queue_finish(cl_command_queue queue);

/* Waits for all that is now in the context's queues, those that the application has released included. */
void scl_queue_wait_for_all(cl_context context);

/* Whether the context has just one queue, which runs its commands in order. */
bool scl_queue_is_sole(cl_context context);

/* Returns the default queue on the device, held, or NULL. Being the default does not keep a queue alive. */
cl_command_queue scl_queue_hold_default(cl_context context, cl_device_id device);
void scl_queue_make_default(cl_command_queue queue);
