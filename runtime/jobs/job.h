/* Gets the result of a compiler's job: from the cache if it can, else from the compiler. Thread-safe. */
#pragma once

#include "abi/job.h"
#include "runtime/base/opencl.h"

/* Fills `result`, whose data the caller frees in any case. Returns CL_SUCCESS, CL_OUT_OF_HOST_MEMORY (also for a job
 * that has itself failed to grow), or CL_BUILD_PROGRAM_FAILURE with a log in the result. */
cl_int scl_job_run(const struct scl_record *job, struct scl_record *result);

/* Whether the cache has the result. It never starts the compiler. */
bool scl_job_is_cached(const struct scl_record *job);

/* Whether a regular file at `path` holds exactly `text`. */
bool scl_job_file_holds(const char *path, struct scl_bytes text);
