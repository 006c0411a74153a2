/* Gets the result of a compiler's job: from the cache if it can, else from the compiler. Thread-safe. */
#pragma once

#include "abi/job.h"
#include "runtime/base/opencl.h"
#include "runtime/cache/cache.h"

/* Fills `result`, whose data the caller frees in any case. Returns CL_SUCCESS, CL_OUT_OF_HOST_MEMORY (also for a job
 * that has itself failed to grow), or CL_BUILD_PROGRAM_FAILURE with a log in the result. */
cl_int scl_job_run(const struct scl_record *job, struct scl_record *result);

/* The same for a job that has only the digest of its bitcode. That is added if the compiler must run. */
cl_int scl_job_run_on(const struct scl_record *job, struct scl_bytes bitcode, struct scl_record *result);

/* Only asks the cache, and leaves `result` empty after a miss. */
bool scl_job_find(const struct scl_record *job, struct scl_record *result);

struct scl_cache_key scl_job_key(const struct scl_record *job);

/* Whether a regular file at `path` holds exactly `text`. */
bool scl_job_file_holds(const char *path, struct scl_bytes text);
