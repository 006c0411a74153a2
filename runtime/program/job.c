/* Gets the result of a compiler's job: from the cache if it can, else from the compiler. */
#include "runtime/program/job.h"

#include "runtime/cache/cache.h"
#include "runtime/process/clock.h"
#include "runtime/program/compiler.h"
#include "runtime/trace.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool scl_job_file_holds(const char *path, struct scl_bytes text)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size != text.size)
        return false;
    FILE *file = fopen(path, "re");
    char *found = malloc(text.size + 1);
    bool same = file && found && fread(found, 1, text.size + 1, file) == text.size &&
                (!text.data || memcmp(found, text.data, text.size) == 0);
    free(found);
    if (file)
        fclose(file);
    return same;
}

/* Whether the compiler would see the same files now. */
static bool is_current(struct scl_bytes result)
{
    for (struct scl_record_field field; scl_record_next(&result, &field);) {
        const char *path = field.bytes.data;
        if ((field.tag == SCL_TAG_PATH_ABSENT && access(path, F_OK) == 0) ||
            (field.tag == SCL_TAG_PATH_PRESENT && access(path, F_OK) != 0) ||
            (field.tag == SCL_TAG_FILE_NAME && !scl_job_file_holds(path, scl_record_take(&result, SCL_TAG_FILE_TEXT))))
            return false;
    }
    return true;
}

/* Leaves `result` empty after a miss. */
static bool find(struct scl_cache_key key, struct scl_record *result)
{
    if (scl_cache_read(key, result) && is_current(scl_record_bytes(result)))
        return true;
    free(result->data);
    *result = (struct scl_record){0};
    return false;
}

static cl_int obtain(const struct scl_record *job, struct scl_record *result, bool *was_cached)
{
    *result = (struct scl_record){0};
    if (job->failed)
        return CL_OUT_OF_HOST_MEMORY;
    struct scl_cache_key key = scl_cache_key(scl_record_bytes(job), scl_compiler_identity());
    *was_cached = find(key, result);
    if (*was_cached)
        return CL_SUCCESS;

    struct scl_cache_claim claim;
    scl_cache_claim(&claim, key);
    bool keepable = !find(key, result) && scl_compiler_call(scl_record_bytes(job), result);
    /* A failure is never kept, as it may come from a shortage that passes. */
    bool succeeded = !result->failed && scl_record_number(scl_record_bytes(result), SCL_TAG_SUCCEEDED);
    scl_cache_settle(&claim, keepable && succeeded ? scl_record_bytes(result) : (struct scl_bytes){0});
    return succeeded ? CL_SUCCESS : result->failed ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
}

cl_int scl_job_run(const struct scl_record *job, struct scl_record *result)
{
    static const char *const names[][2] = {[SCL_JOB_COMPILE] = {"compile", "compile (cached)"},
                                           [SCL_JOB_LINK] = {"link", "link (cached)"},
                                           [SCL_JOB_READ_IL] = {"read SPIR-V", "read SPIR-V (cached)"},
                                           [SCL_JOB_GENERATE] = {"generate", "generate (cached)"}};
    uint64_t start_ns = scl_clock_now_ns();
    bool was_cached = false;
    cl_int status = obtain(job, result, &was_cached);
    if (scl_tracing && !job->failed)
        scl_trace_span("build", names[scl_record_number(scl_record_bytes(job), SCL_TAG_KIND)][was_cached],
                       scl_record_find(scl_record_bytes(job), SCL_TAG_NAME).data, start_ns);
    return status;
}
