/* The checks that several entry points share. Each returns true, or refuses the call and returns false.
 *
 * The check of a call's first handle sets call->context. A later handle must belong to that context, or the call is
 * refused with CL_INVALID_CONTEXT. `name` is the argument's name in the specification.
 */
#pragma once

#include "icd/base/call.h"
#include "runtime/base/object.h"
#include "runtime/base/properties.h"
#include "runtime/device/profile.h"

/* Refuses with the kind's own code, such as CL_INVALID_PROGRAM. It leaves call->context alone. */
bool scl_validate_handle(struct scl_call *call, const char *name, const void *handle, enum scl_kind kind);

/* Makes `context`, which the argument `name` belongs to, the call's, or checks that it already is. */
bool scl_validate_same_context(struct scl_call *call, const char *name, cl_context context);

bool scl_validate_platform(struct scl_call *call, cl_platform_id platform);
bool scl_validate_device(struct scl_call *call, cl_device_id device);
bool scl_validate_context(struct scl_call *call, cl_context context);
bool scl_validate_queue(struct scl_call *call, cl_command_queue queue); /* On the host. */
bool scl_validate_any_queue(struct scl_call *call, cl_command_queue queue);
bool scl_validate_event(struct scl_call *call, cl_event event);
bool scl_validate_sampler(struct scl_call *call, cl_sampler sampler);
bool scl_validate_memory(struct scl_call *call, const char *name, cl_mem memory);
bool scl_validate_buffer(struct scl_call *call, const char *name, cl_mem buffer);
bool scl_validate_image(struct scl_call *call, const char *name, cl_mem image);
bool scl_validate_pipe(struct scl_call *call, const char *name, cl_mem pipe);

/* A valid device of the call's context, else CL_INVALID_DEVICE. */
bool scl_validate_context_device(struct scl_call *call, cl_device_id device);

/* An event_list must not be empty. An event_wait_list may. */
bool scl_validate_event_list(struct scl_call *call, cl_uint num_events, const cl_event *event_list);
bool scl_validate_wait_list(struct scl_call *call, cl_uint wait_count, const cl_event *wait_list);

/* Refuses NULL with CL_INVALID_VALUE. */
bool scl_validate_pointer(struct scl_call *call, const char *name, const void *pointer);

/* Refuses, with CL_INVALID_VALUE, an array that is NULL but has elements, or has none and is not NULL. */
bool scl_validate_list(struct scl_call *call, const char *name, cl_uint count, const void *list);

/* Refuses an array for results that has no room, with CL_INVALID_VALUE. */
bool scl_validate_list_out(struct scl_call *call, const char *name, cl_uint num_entries, const void *list);

/* Refuses a list that has a name twice with `refusal`. */
bool scl_validate_distinct_properties(struct scl_call *call, struct scl_properties properties, cl_int refusal);

/* Refuses, with CL_INVALID_OPERATION, a call that is newer than the profile. `version` is times 100, as in 120. */
bool scl_validate_version(struct scl_call *call, unsigned version);

/* These refuse with CL_INVALID_OPERATION too. */
bool scl_validate_feature(struct scl_call *call, enum scl_feature feature);
bool scl_validate_image_support(struct scl_call *call);
bool scl_validate_svm_support(struct scl_call *call);

/* Releases a checked handle for the application, and returns the call's status. One release too many is refused with
 * the kind's own code. */
cl_int scl_release(struct scl_call *call, struct scl_object *object);
