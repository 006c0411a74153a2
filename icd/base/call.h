/* One call of an entry point, and how it is refused. */
#pragma once

#include "runtime/base/opencl.h"

/* Starts as {.name = __func__}. */
struct scl_call {
    const char *name;
    cl_int status;
    cl_context context; /* Who hears of a refusal. The check of the first handle sets it. */
};

/* Sets the call's status, reports "NAME: STATUS: reason" to its context and to the log, and returns false. */
bool scl_refuse(struct scl_call *call, cl_int status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Refuses with CL_OUT_OF_HOST_MEMORY if `allocation` is NULL. */
bool scl_validate_allocated(struct scl_call *call, const void *allocation);

/* Ends an entry point that makes something: stores the call's status in `*status_out`, unless that is NULL, and
 * returns `result`. A NULL result of a call that was not refused means that memory ran out. */
void *scl_return(struct scl_call *call, void *result, cl_int *status_out);

/* Such as "CL_INVALID_VALUE". */
const char *scl_status_name(cl_int status);

/* Marks the few functions that a loader looks up by name. It reaches all the others through the dispatch table. */
#define SCL_EXPORT __attribute__((visibility("default")))
