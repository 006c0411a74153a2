/* Gets the result of a compiler's job: from the cache if it can, else from the compiler. */
#include "runtime/jobs/job.h"

#include "runtime/base/clock.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/trace.h"
#include "runtime/jobs/compiler.h"
#include "runtime/jobs/liberties.h"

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

/* What one path led to when a result was made, and what it leads to now. */
struct lookup {
    struct scl_path_target then, now;
};

static int compare_then(const void *left, const void *right)
{
    return memcmp(&((const struct lookup *)left)->then, &((const struct lookup *)right)->then,
                  sizeof(struct scl_path_target));
}

static int compare_now(const void *left, const void *right)
{
    return memcmp(&((const struct lookup *)left)->now, &((const struct lookup *)right)->now,
                  sizeof(struct scl_path_target));
}

/* Whether the paths that are alike by `first` are alike by `second` too. */
static bool stay_together(struct lookup *lookups, size_t count, comparison_fn_t first, comparison_fn_t second)
{
    qsort(lookups, count, sizeof *lookups, first);
    for (size_t i = 1; i < count; i++)
        if (first(&lookups[i - 1], &lookups[i]) == 0 && second(&lookups[i - 1], &lookups[i]) != 0)
            return false;
    return true;
}

static bool look_up_again(struct lookup *lookup, const char *path, struct scl_bytes then)
{
    struct stat status;
    if (then.size != sizeof lookup->then || stat(path, &status) != 0)
        return false;
    memcpy(&lookup->then, then.data, then.size);
    uint64_t type = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? status.st_mode & S_IFMT : 0;
    lookup->now = (struct scl_path_target){status.st_dev, status.st_ino, type};
    return type == lookup->then.type;
}

/* Whether the compiler would see the same files now. They may be copies, as in a fresh checkout. */
static bool is_current(struct scl_bytes result)
{
    struct lookup *lookups = calloc(scl_record_count(result, SCL_TAG_PATH_PRESENT) + 1, sizeof *lookups);
    size_t count = 0;
    bool same = lookups;
    for (struct scl_record_field field; same && scl_record_next(&result, &field);) {
        const char *path = field.bytes.data;
        if (field.tag == SCL_TAG_PATH_ABSENT)
            same = stat(path, &(struct stat){0}) != 0;
        else if (field.tag == SCL_TAG_PATH_PRESENT)
            same = look_up_again(&lookups[count++], path, scl_record_take(&result, SCL_TAG_PATH_TARGET));
        else if (field.tag == SCL_TAG_FILE_NAME)
            same = scl_job_file_holds(path, scl_record_take(&result, SCL_TAG_FILE_TEXT));
    }
    same = same && stay_together(lookups, count, compare_then, compare_now) &&
           stay_together(lookups, count, compare_now, compare_then);
    free(lookups);
    return same;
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

struct scl_cache_key scl_job_key(const struct scl_record *job)
{
    return scl_cache_key(scl_record_bytes(job),
                         scl_compiler_identity() + scl_liberties_withheld(scl_profile()->dialect));
}

/* Adds the bitcode, if there is any, and what the profile withholds. A job for another dialect says that itself. */
static bool call_compiler(const struct scl_record *job, struct scl_bytes bitcode, struct scl_record *result)
{
    uint64_t withheld = scl_liberties_withheld(scl_profile()->dialect);
    if (!withheld && !bitcode.data)
        return scl_compiler_call(scl_record_bytes(job), result);
    struct scl_record whole = {0};
    scl_record_append(&whole, scl_record_bytes(job));
    if (withheld && !scl_record_find(scl_record_bytes(job), SCL_TAG_WITHHELD).data)
        scl_record_add_number(&whole, SCL_TAG_WITHHELD, withheld);
    if (bitcode.data)
        scl_record_add(&whole, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    result->failed = whole.failed;
    bool keepable = !whole.failed && scl_compiler_call(scl_record_bytes(&whole), result);
    free(whole.data);
    return keepable;
}

static cl_int obtain(const struct scl_record *job, struct scl_bytes bitcode, struct scl_record *result,
                     bool *was_cached)
{
    *result = (struct scl_record){0};
    if (job->failed)
        return CL_OUT_OF_HOST_MEMORY;
    struct scl_cache_key key = scl_job_key(job);
    *was_cached = find(key, result);
    if (*was_cached)
        return CL_SUCCESS;

    struct scl_cache_claim claim;
    scl_cache_claim(&claim, key);
    bool keepable = !find(key, result) && call_compiler(job, bitcode, result);
    /* A failure is never kept, as it may come from a shortage that passes. */
    bool succeeded = !result->failed && scl_record_number(scl_record_bytes(result), SCL_TAG_SUCCEEDED);
    keepable = keepable && !scl_record_number(scl_record_bytes(result), SCL_TAG_TIME_WAS_READ);
    scl_cache_settle(&claim, keepable && succeeded ? scl_record_bytes(result) : (struct scl_bytes){0});
    return succeeded ? CL_SUCCESS : result->failed ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
}

static void trace(const struct scl_record *job, bool was_cached, uint64_t start_ns)
{
    static const char *const names[][2] = {[SCL_JOB_COMPILE] = {"compile", "compile (cached)"},
                                           [SCL_JOB_LINK] = {"link", "link (cached)"},
                                           [SCL_JOB_READ_IL] = {"read SPIR-V", "read SPIR-V (cached)"},
                                           [SCL_JOB_GENERATE] = {"generate", "generate (cached)"}};
    if (job->failed || (!scl_tracing && !scl_profiler))
        return;
    const char *name = names[scl_record_number(scl_record_bytes(job), SCL_TAG_KIND)][was_cached];
    if (scl_tracing)
        scl_trace_span("build", name, scl_record_find(scl_record_bytes(job), SCL_TAG_NAME).data, start_ns);
    if (scl_profiler)
        scl_accounts_add(scl_accounts_find(SCL_ACCOUNT_COMPILING, name), scl_clock_now_ns() - start_ns);
}

bool scl_job_find(const struct scl_record *job, struct scl_record *result)
{
    uint64_t start_ns = scl_clock_now_ns();
    *result = (struct scl_record){0};
    bool was_cached = !job->failed && find(scl_job_key(job), result);
    if (was_cached)
        trace(job, true, start_ns);
    return was_cached;
}

cl_int scl_job_run_on(const struct scl_record *job, struct scl_bytes bitcode, struct scl_record *result)
{
    uint64_t start_ns = scl_clock_now_ns();
    bool was_cached = false;
    cl_int status = obtain(job, bitcode, result, &was_cached);
    trace(job, was_cached, start_ns);
    return status;
}

cl_int scl_job_run(const struct scl_record *job, struct scl_record *result)
{
    return scl_job_run_on(job, (struct scl_bytes){0}, result);
}
