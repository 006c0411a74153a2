/* Judges a binary that was made under another profile. */
#include "runtime/program/compatibility.h"

#include "runtime/device/profile.h"
#include "runtime/jobs/job.h"
#include "runtime/program/provenance.h"

#include <stdio.h>

/* An application waits for the outcomes, so no more text than this is compiled for one unit's. */
enum { BUDGET_BYTES = 128 << 10 };

enum outcome { UNKNOWN, ACCEPTED, REFUSED };

static enum outcome look_up(struct scl_bytes outcomes, scl_dialect dialect)
{
    enum outcome outcome = UNKNOWN;
    for (struct scl_record_field field; outcome != ACCEPTED && scl_record_next(&outcomes, &field);) {
        scl_dialect tried;
        if (field.bytes.size != sizeof tried)
            continue;
        memcpy(&tried, field.bytes.data, sizeof tried);
        if (field.tag == SCL_BINARY_ACCEPTED_BY && scl_dialect_covers(dialect, tried))
            outcome = ACCEPTED;
        else if (field.tag == SCL_BINARY_REFUSED_BY && scl_dialect_covers(tried, dialect))
            outcome = REFUSED;
    }
    return outcome;
}

void scl_compatibility_write(struct scl_record *out, struct scl_bytes provenance, cl_program_binary_type type)
{
    /* In the order that settles most programs soonest. */
    static const scl_dialect dialects[] = {
        110 | SCL_DIALECT_LEAST, 300 | SCL_DIALECT_LEAST, 120, 110, 120 | SCL_DIALECT_LEAST, 300, 200,
        SCL_DIALECT_DEFAULT};
    struct scl_record outcomes = {0};
    scl_record_add_number(&outcomes, SCL_BINARY_ACCEPTED_BY, scl_profile()->dialect);
    size_t spent_bytes = 0;
    for (size_t i = 0; i < SCL_COUNT(dialects) && spent_bytes + provenance.size <= BUDGET_BYTES; i++) {
        if (look_up(scl_record_bytes(&outcomes), dialects[i]) != UNKNOWN)
            continue;
        struct scl_build_request request;
        struct scl_record result = {0};
        cl_int status = CL_BUILD_PROGRAM_FAILURE;
        if (!scl_provenance_plan(&request, provenance, dialects[i], type)) {
            status = scl_job_run(&request.job, &result);
            spent_bytes += provenance.size;
        }
        outcomes.failed |= status == CL_OUT_OF_HOST_MEMORY;
        scl_record_add_number(&outcomes, status == CL_SUCCESS ? SCL_BINARY_ACCEPTED_BY : SCL_BINARY_REFUSED_BY,
                              dialects[i]);
        free(result.data);
        scl_build_request_finish(&request);
    }
    out->failed |= outcomes.failed;
    scl_record_append(out, scl_record_bytes(&outcomes));
    free(outcomes.data);
}

static cl_int refuse(char **log, cl_int status, const char *reason)
{
    if (asprintf(log, "error: %s\n", reason) < 0)
        *log = NULL;
    return status;
}

static cl_int check_by_outcomes(struct scl_bytes provenance, char **log)
{
    switch (look_up(provenance, scl_profile()->dialect)) {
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

/* Adds the unit's code and its provenance to `link`. */
static cl_int compile_again(struct scl_build_request *link, struct scl_bytes provenance, char **log)
{
    struct scl_build_request request;
    struct scl_record result = {0};
    const char *obstacle =
        scl_provenance_plan(&request, provenance, scl_profile()->dialect, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_int status = obstacle ? refuse(log, CL_BUILD_PROGRAM_FAILURE, obstacle) : scl_job_run(&request.job, &result);
    if (status == CL_SUCCESS) {
        struct scl_bytes bitcode = scl_record_find(scl_record_bytes(&result), SCL_TAG_BITCODE);
        scl_record_add(&link->job, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
        scl_build_request_note_headers(&request, scl_record_bytes(&result));
        link->provenances.failed |= request.provenances.failed;
        scl_record_append(&link->provenances, scl_record_bytes(&request.provenances));
    } else if (!obstacle) {
        *log = strdup(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG));
    }
    free(result.data);
    scl_build_request_finish(&request);
    return status;
}

cl_int scl_compatibility_check(struct scl_build_request *link, char **log)
{
    if (link->job.failed || link->provenances.failed)
        return CL_OUT_OF_HOST_MEMORY;
    struct scl_build_request remade = {.type = link->type, .flags = link->flags, .call = link->call};
    struct scl_bytes fields = scl_record_bytes(&link->job), provenances = scl_record_bytes(&link->provenances);
    for (struct scl_record_field field; scl_record_next(&fields, &field);)
        if (field.tag != SCL_TAG_BITCODE)
            scl_record_add(&remade.job, field.tag, field.bytes.data, field.bytes.size);

    cl_int status = CL_SUCCESS;
    bool has_all_texts = provenances.size > 0;
    for (struct scl_bytes provenance; status == CL_SUCCESS && (provenance = scl_provenance_take(&provenances)).size;) {
        struct scl_record storage = {0};
        provenance = scl_provenance_recall(provenance, &storage);
        has_all_texts &= scl_provenance_has_text(provenance);
        status = scl_provenance_has_text(provenance) ? compile_again(&remade, provenance, log)
                                                     : check_by_outcomes(provenance, log);
        free(storage.data);
    }
    if (status == CL_SUCCESS && has_all_texts) {
        struct scl_build_request replaced = {.job = link->job, .provenances = link->provenances};
        *link = remade;
        remade = replaced;
    }
    scl_build_request_finish(&remade);
    return status;
}
