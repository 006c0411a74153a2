/* Keeps, finds and compiles again the text that a unit was made from. */
#include "runtime/program/provenance.h"

#include "runtime/jobs/job.h"
#include "runtime/jobs/liberties.h"

static bool starts_origin(uint32_t tag)
{
    return tag == SCL_BINARY_SOURCE || tag == SCL_BINARY_IL || tag == SCL_BINARY_DIGEST;
}

struct scl_bytes scl_origin_take(struct scl_bytes *origins)
{
    struct scl_bytes origin = *origins, rest = *origins;
    for (struct scl_record_field field; scl_record_next(&rest, &field); *origins = rest)
        if (starts_origin(field.tag) && origins->data != origin.data)
            break;
    origin.size -= origins->size;
    return origin;
}

bool scl_origin_has_text(struct scl_bytes origin)
{
    return !scl_record_find(origin, SCL_BINARY_DIGEST).data;
}

struct scl_cache_key scl_origin_digest(struct scl_bytes origin)
{
    /* Unlike the cache's other keys, it is the same in every release. */
    return scl_cache_key(origin, 0);
}

void scl_origin_remember(struct scl_bytes origin)
{
    struct scl_cache_key digest = scl_origin_digest(origin);
    struct scl_record kept = {0};
    if (!scl_cache_read(digest, &kept)) {
        struct scl_cache_claim claim;
        scl_cache_claim(&claim, digest);
        scl_cache_settle(&claim, origin);
    }
    free(kept.data);
}

struct scl_bytes scl_origin_recall(struct scl_bytes origin, struct scl_record *storage)
{
    struct scl_cache_key digest;
    struct scl_bytes field = scl_record_find(origin, SCL_BINARY_DIGEST);
    if (field.size != sizeof digest)
        return origin;
    memcpy(&digest, field.data, sizeof digest);
    if (!scl_cache_read(digest, storage))
        return origin;
    /* A binary could name any entry. */
    struct scl_cache_key found = scl_origin_digest(scl_record_bytes(storage));
    return found.high == digest.high && found.low == digest.low ? scl_record_bytes(storage) : origin;
}

/* A header that is still on disk is read from there, so that messages point at the real file. */
static void add_headers(struct scl_recipe *recipe, struct scl_bytes origin)
{
    scl_record_add_number(&recipe->job, SCL_TAG_IS_REPEATED, true);
    for (const char *name; (name = scl_record_take(&origin, SCL_BINARY_HEADER_NAME).data);) {
        struct scl_bytes text = scl_record_take(&origin, SCL_BINARY_HEADER_TEXT);
        if (!scl_job_file_holds(name, text))
            scl_recipe_add_header(recipe, name, text);
    }
}

const char *scl_origin_plan(struct scl_recipe *recipe, struct scl_bytes origin, scl_dialect dialect,
                            cl_program_binary_type type)
{
    const char *options_text = scl_record_text(origin, SCL_BINARY_OPTIONS);
    struct scl_options options;
    cl_int status = scl_options_parse(&options, options_text, SCL_STAGE_COMPILE);
    struct scl_bytes il = scl_record_find(origin, SCL_BINARY_IL);
    if (il.data) {
        scl_recipe_init_il(recipe, dialect, type, il, options_text, &options);
        for (struct scl_bytes given; (given = scl_record_take(&origin, SCL_BINARY_SPECIALIZATION)).data;)
            if (given.size == sizeof(struct scl_specialization))
                scl_recipe_add_constant(recipe, (const void *)given.data);
    } else {
        struct scl_bytes strict = scl_record_find(origin, SCL_BINARY_STRICT_SOURCE);
        bool takes_strict = strict.data && scl_liberties_withheld(dialect);
        scl_recipe_init_compile(recipe, dialect, type,
                                takes_strict ? strict : scl_record_find(origin, SCL_BINARY_SOURCE), options_text,
                                &options);
        scl_recipe_note_strict_source(recipe, strict);
        add_headers(recipe, origin);
    }
    recipe->job.failed |= status == CL_OUT_OF_HOST_MEMORY;
    bool is_offered = status != CL_INVALID_BUILD_OPTIONS && scl_dialect_has_language(dialect, options.language) &&
                      (!options.is_cxx || scl_dialect_has(dialect, SCL_HAS_cl_ext_cxx_for_opencl));
    scl_options_finish(&options);
    if (il.data && !scl_dialect_has(dialect, SCL_HAS_cl_khr_il_program))
        return "the binary was made from SPIR-V, which this device does not take";
    return is_offered ? NULL : "the binary was built with a -cl-std that this device does not support";
}
