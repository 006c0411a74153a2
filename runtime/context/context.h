/* A context: some devices, and where to tell the application what went wrong. Constant, but for its queues. */
#pragma once

#include "runtime/base/list.h"
#include "runtime/device/device.h"

typedef void(CL_CALLBACK *scl_context_callback)(const char *message, const void *details, size_t details_bytes,
                                                void *user_data);

struct _cl_context {
    struct scl_object object;
    cl_uint device_count;
    cl_device_id *devices; /* Held, and all different. */
    struct scl_properties properties;
    scl_context_callback callback;
    void *user_data;
    struct scl_destructors destructors;
    bool zeroes_memory;     /* Its kernels' local and private memory start as zeros. */
    struct scl_list queues; /* Not held. Guarded by the scheduler's lock. */
};

/* Copies the arrays, dropping repeated devices. Returns NULL without memory. */
cl_context scl_context_create(const cl_device_id *devices, cl_uint device_count, struct scl_properties properties,
                              scl_context_callback callback, void *user_data);

bool scl_context_has_device(cl_context context, cl_device_id device);

/* Sends a message to the context's callback, and to the log as an error. `context` may be NULL. Hold no lock. */
void scl_context_report(cl_context context, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same for a launch that failed. The log gets it unasked, since few applications look at a launch's event. */
void scl_context_report_kernel(cl_context context, const char *name, const char *reason);
