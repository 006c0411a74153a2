/* Keeps, finds and compiles again the text that a unit was made from. */
#include "runtime/program/provenance.h"

#include "runtime/jobs/job.h"
#include "runtime/jobs/liberties.h"

static bool starts_provenance(uint32_t tag)
{
    return tag == SCL_BINARY_SOURCE || tag == SCL_BINARY_IL || tag == SCL_BINARY_DIGEST;
}

struct scl_bytes scl_provenance_take(struct scl_bytes *provenances)
{
    struct scl_bytes provenance = *provenances, rest = *provenances;
    for (struct scl_record_field field; scl_record_next(&rest, &field); *provenances = rest)
        if (starts_provenance(field.tag) && provenances->data != provenance.data)
            break;
    provenance.size -= provenances->size;
    return provenance;
}

bool scl_provenance_has_text(struct scl_bytes provenance)
{
    return !scl_record_find(provenance, SCL_BINARY_DIGEST).data;
}

struct scl_cache_key scl_provenance_digest(struct scl_bytes provenance)
{
    /* Unlike the cache's other keys, it is the same in every release. */
    return scl_cache_key(provenance, 0);
}

void scl_provenance_remember(struct scl_bytes provenance)
{
    struct scl_cache_key digest = scl_provenance_digest(provenance);
    struct scl_record kept = {0};
    if (!scl_cache_read(digest, &kept)) {
        struct scl_cache_claim claim;
        scl_cache_claim(&claim, digest);
        scl_cache_settle(&claim, provenance);
    }
    free(kept.data);
}

struct scl_bytes scl_provenance_recall(struct scl_bytes provenance, struct scl_record *storage)
{
    struct scl_cache_key digest;
    struct scl_bytes field = scl_record_find(provenance, SCL_BINARY_DIGEST);
    if (field.size != sizeof digest)
        return provenance;
    memcpy(&digest, field.data, sizeof digest);
    if (!scl_cache_read(digest, storage))
        return provenance;
    /* A binary could name any entry. */
    struct scl_cache_key found = scl_provenance_digest(scl_record_bytes(storage));
    return found.high == digest.high && found.low == digest.low ? scl_record_bytes(storage) : provenance;
}

/* A header that is still on disk is read from there, so that messages point at the real file. */
static void add_headers(struct scl_build_request *request, struct scl_bytes provenance)
{
    scl_record_add_number(&request->job, SCL_TAG_IS_REPEATED, true);
    for (const char *name; (name = scl_record_take(&provenance, SCL_BINARY_HEADER_NAME).data);) {
        struct scl_bytes text = scl_record_take(&provenance, SCL_BINARY_HEADER_TEXT);
        if (!scl_job_file_holds(name, text))
            scl_build_request_add_header(request, name, text);
    }
}

const char *scl_provenance_plan(struct scl_build_request *request, struct scl_bytes provenance, scl_dialect dialect,
                                cl_program_binary_type type)
{
    const char *options_text = scl_record_text(provenance, SCL_BINARY_OPTIONS);
    struct scl_options options;
    cl_int status = scl_options_parse(&options, options_text, SCL_BUILD_COMPILE);
    struct scl_bytes il = scl_record_find(provenance, SCL_BINARY_IL);
    if (il.data) {
        scl_build_request_init_il(request, dialect, type, il, options_text, &options);
        for (struct scl_bytes given; (given = scl_record_take(&provenance, SCL_BINARY_SPECIALIZATION)).data;)
            if (given.size == sizeof(struct scl_specialization))
                scl_build_request_add_constant(request, (const void *)given.data);
    } else {
        struct scl_bytes strict = scl_record_find(provenance, SCL_BINARY_STRICT_SOURCE);
        bool takes_strict = strict.data && scl_liberties_withheld(dialect);
        scl_build_request_init_compile(request, dialect, type,
                                       takes_strict ? strict : scl_record_find(provenance, SCL_BINARY_SOURCE),
                                       options_text, &options);
        scl_build_request_note_strict_source(request, strict);
        add_headers(request, provenance);
    }
    request->job.failed |= status == CL_OUT_OF_HOST_MEMORY;
    bool is_offered = status != CL_INVALID_BUILD_OPTIONS && scl_dialect_has_language(dialect, options.language) &&
                      (!options.is_cxx || scl_dialect_has(dialect, SCL_HAS_cl_ext_cxx_for_opencl));
    scl_options_finish(&options);
    if (il.data && !scl_dialect_has(dialect, SCL_HAS_cl_khr_il_program))
        return "the binary was made from SPIR-V, which this device does not take";
    return is_offered ? NULL : "the binary was built with a -cl-std that this device does not support";
}
