/* Where there is a sign of a liberty, builds the program again without any. The first error then names the place. */
#include "runtime/check/application/leniency.h"

#include "runtime/check/host_report.h"
#include "runtime/jobs/job.h"
#include "runtime/jobs/liberties.h"

static bool may_take_liberty(struct scl_bytes job, struct scl_bytes result)
{
    return scl_record_number(result, SCL_TAG_TOOK_LIBERTY) || scl_record_find(job, SCL_TAG_IL).data ||
           strstr(scl_record_text(result, SCL_TAG_LOG), "chained comparison");
}

/* Leaves `error` empty if it builds. */
static void build_strictly(struct scl_bytes job, char *error, size_t capacity)
{
    struct scl_record strict = {0}, result = {0};
    for (struct scl_record_field field; scl_record_next(&job, &field);) {
        if (field.tag == SCL_TAG_WITHHELD)
            scl_record_add_number(&strict, field.tag, UINT64_MAX);
        else
            scl_record_add(&strict, field.tag, field.bytes.data, field.bytes.size);
    }
    if (scl_job_run(&strict, &result) == CL_BUILD_PROGRAM_FAILURE) {
        const char *log = scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG), *word = strstr(log, "error: ");
        const char *line = word ? memrchr(log, '\n', (size_t)(word - log)) : NULL;
        line = line ? line + 1 : log;
        if (word)
            snprintf(error, capacity, "%.*s%.*s", (int)(word - line), line,
                     (int)strcspn(word + strlen("error: "), "\n"), word + strlen("error: "));
    }
    free(strict.data);
    free(result.data);
}

static void exceed(uint32_t call, const char *what, uint64_t bytes, uint64_t limit)
{
    if (bytes > limit)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_PORTABILITY, .call = call},
                        "%s takes %lu bytes, and the device reports a limit of %lu", what, bytes, limit);
}

void scl_leniency_judge(const struct scl_build_request *request, struct scl_bytes result)
{
    const struct scl_limits *limits = &scl_profile()->limits;
    exceed(request->call, "a program-scope variable", scl_record_number(result, SCL_TAG_LARGEST_VARIABLE_BYTES),
           limits->variable_bytes);
    exceed(request->call, "a constant variable", scl_record_number(result, SCL_TAG_LARGEST_CONSTANT_BYTES),
           limits->constant_bytes);
    if (scl_liberties_withheld(scl_profile()->dialect))
        return;
    struct scl_bytes job = scl_record_bytes(&request->job);
    char error[400] = "";
    if (may_take_liberty(job, result))
        build_strictly(job, error, sizeof error);
    struct scl_host_bug bug = {SCL_BUG_PORTABILITY, .call = request->call};
    if (*error)
        scl_host_report(&bug, "a stricter driver would refuse the program: %s", error);
    if (scl_record_find(job, SCL_TAG_SOURCE).data &&
        scl_record_find(scl_record_bytes(&request->provenances), SCL_BINARY_STRICT_SOURCE).data)
        scl_host_report(&bug,
                        "a string of the source goes on past a NUL, or has a byte order mark but is not the first");
}
