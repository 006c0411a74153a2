/* Judges a binary that was made under another profile. */
#include "runtime/program/compatibility.h"

#include "runtime/device/profile.h"
#include "runtime/jobs/job.h"
#include "runtime/program/provenance.h"

#include <stdio.h>

/* An application waits for the verdicts, so no more text than this is compiled for one unit's. */
enum { BUDGET_BYTES = 128 << 10 };

enum verdict { UNKNOWN, ACCEPTED, REFUSED };

static enum verdict look_up(struct scl_bytes verdicts, scl_dialect dialect)
{
    enum verdict verdict = UNKNOWN;
    for (struct scl_record_field field; verdict != ACCEPTED && scl_record_next(&verdicts, &field);) {
        scl_dialect judge;
        if (field.bytes.size != sizeof judge)
            continue;
        memcpy(&judge, field.bytes.data, sizeof judge);
        if (field.tag == SCL_BINARY_ACCEPTED_BY && scl_dialect_covers(dialect, judge))
            verdict = ACCEPTED;
        else if (field.tag == SCL_BINARY_REFUSED_BY && scl_dialect_covers(judge, dialect))
            verdict = REFUSED;
    }
    return verdict;
}

void scl_verdict_write(struct scl_record *out, struct scl_bytes origin, cl_program_binary_type type)
{
    /* In the order that settles most programs soonest. */
    static const scl_dialect dialects[] = {
        110 | SCL_DIALECT_LEAST, 300 | SCL_DIALECT_LEAST, 120, 110, 120 | SCL_DIALECT_LEAST, 300, 200,
        SCL_DIALECT_DEFAULT};
    struct scl_record verdicts = {0};
    scl_record_add_number(&verdicts, SCL_BINARY_ACCEPTED_BY, scl_profile()->dialect);
    size_t spent_bytes = 0;
    for (size_t i = 0; i < SCL_COUNT(dialects) && spent_bytes + origin.size <= BUDGET_BYTES; i++) {
        if (look_up(scl_record_bytes(&verdicts), dialects[i]) != UNKNOWN)
            continue;
        struct scl_recipe recipe;
        struct scl_record result = {0};
        cl_int status = CL_BUILD_PROGRAM_FAILURE;
        if (!scl_origin_plan(&recipe, origin, dialects[i], type)) {
            status = scl_job_run(&recipe.job, &result);
            spent_bytes += origin.size;
        }
        verdicts.failed |= status == CL_OUT_OF_HOST_MEMORY;
        scl_record_add_number(&verdicts, status == CL_SUCCESS ? SCL_BINARY_ACCEPTED_BY : SCL_BINARY_REFUSED_BY,
                              dialects[i]);
        free(result.data);
        scl_recipe_finish(&recipe);
    }
    out->failed |= verdicts.failed;
    scl_record_append(out, scl_record_bytes(&verdicts));
    free(verdicts.data);
}

static cl_int refuse(char **log, cl_int status, const char *reason)
{
    if (asprintf(log, "error: %s\n", reason) < 0)
        *log = NULL;
    return status;
}

static cl_int judge_by_verdicts(struct scl_bytes origin, char **log)
{
    switch (look_up(origin, scl_profile()->dialect)) {
    case ACCEPTED:
        return CL_SUCCESS;
    case REFUSED:
        return refuse(log, CL_BUILD_PROGRAM_FAILURE,
                      "the binary's source does not build under this SOFTCL_PROFILE; build the source to see why");
    default:
        return refuse(
            log, CL_INVALID_BINARY,
            "the binary was made under another SOFTCL_PROFILE, and its source is not at hand; build the source");
    }
}

/* Adds the unit's code and its origin to `link`. */
static cl_int compile_again(struct scl_recipe *link, struct scl_bytes origin, char **log)
{
    struct scl_recipe recipe;
    struct scl_record result = {0};
    const char *obstacle =
        scl_origin_plan(&recipe, origin, scl_profile()->dialect, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_int status = obstacle ? refuse(log, CL_BUILD_PROGRAM_FAILURE, obstacle) : scl_job_run(&recipe.job, &result);
    if (status == CL_SUCCESS) {
        struct scl_bytes bitcode = scl_record_find(scl_record_bytes(&result), SCL_TAG_BITCODE);
        scl_record_add(&link->job, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
        scl_recipe_note_headers(&recipe, scl_record_bytes(&result));
        link->origins.failed |= recipe.origins.failed;
        scl_record_append(&link->origins, scl_record_bytes(&recipe.origins));
    } else if (!obstacle) {
        *log = strdup(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG));
    }
    free(result.data);
    scl_recipe_finish(&recipe);
    return status;
}

cl_int scl_verdict_judge(struct scl_recipe *link, char **log)
{
    if (link->job.failed || link->origins.failed)
        return CL_OUT_OF_HOST_MEMORY;
    struct scl_recipe remade = {.type = link->type, .flags = link->flags};
    struct scl_bytes fields = scl_record_bytes(&link->job), origins = scl_record_bytes(&link->origins);
    for (struct scl_record_field field; scl_record_next(&fields, &field);)
        if (field.tag != SCL_TAG_BITCODE)
            scl_record_add(&remade.job, field.tag, field.bytes.data, field.bytes.size);

    cl_int status = CL_SUCCESS;
    bool has_all_texts = origins.size > 0;
    for (struct scl_bytes origin; status == CL_SUCCESS && (origin = scl_origin_take(&origins)).size;) {
        struct scl_record storage = {0};
        origin = scl_origin_recall(origin, &storage);
        has_all_texts &= scl_origin_has_text(origin);
        status = scl_origin_has_text(origin) ? compile_again(&remade, origin, log) : judge_by_verdicts(origin, log);
        free(storage.data);
    }
    if (status == CL_SUCCESS && has_all_texts) {
        struct scl_recipe replaced = {.job = link->job, .origins = link->origins};
        *link = remade;
        remade = replaced;
    }
    scl_recipe_finish(&remade);
    return status;
}
