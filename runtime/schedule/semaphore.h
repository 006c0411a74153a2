/* Binary semaphores. The Nth wait that is enqueued follows the Nth signal, whichever of them comes first, so a
 * semaphore only adds edges to the graph of events and never occupies a thread. Thread-safe. */
#pragma once

#include "runtime/schedule/event.h"

struct _cl_semaphore_khr {
    struct scl_object object;
    cl_context context;  /* Held. */
    cl_device_id device; /* The context holds it. */
    struct scl_properties properties;
    atomic_int level; /* The signals that have run, less the waits. Atomic additions only. */

    /* Guarded by the scheduler's lock. */
    struct scl_list unpaired; /* Signals or waits, never both. Oldest first. */
};

/* Copies the list. Returns NULL without memory. */
cl_semaphore_khr scl_semaphore_create(cl_context context, cl_device_id device, struct scl_properties properties);

/* Enqueues the signal or the wait that the submission's type names, as scl_event_submit does. It needs no command. */
cl_event scl_semaphore_submit(struct scl_submission submission, cl_uint count, const cl_semaphore_khr *semaphores);
