/* Makes the binary that an application is given. */
#include "runtime/program/export.h"

#include "runtime/jobs/compiler.h"
#include "runtime/jobs/job.h"
#include "runtime/program/compatibility.h"
#include "runtime/program/provenance.h"
#include "runtime/program/sources.h"

/* Whether the provenance has a text that must stay behind. */
static bool is_private(struct scl_bytes provenance)
{
    struct scl_options options;
    scl_options_parse(&options, scl_record_text(provenance, SCL_BINARY_OPTIONS), SCL_BUILD_COMPILE);
    scl_options_finish(&options);
    return scl_provenance_has_text(provenance) && !options.keeps_source;
}

/* Returns whether there were any. */
static bool remember_private_texts(struct scl_bytes provenances)
{
    bool found = false;
    for (struct scl_bytes provenance; (provenance = scl_provenance_take(&provenances)).size;)
        if (is_private(provenance)) {
            scl_provenance_remember(provenance);
            found = true;
        }
    return found;
}

static void write_provenances(struct scl_record *out, const struct scl_module *module)
{
    struct scl_bytes provenances = module->binary.provenances;
    for (struct scl_bytes provenance; (provenance = scl_provenance_take(&provenances)).size;) {
        if (!is_private(provenance)) {
            scl_record_append(out, provenance);
            continue;
        }
        struct scl_cache_key digest = scl_provenance_digest(provenance);
        scl_record_add(out, SCL_BINARY_DIGEST, &digest, sizeof digest);
        bool is_whole = module->binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE &&
                        provenance.size == module->binary.provenances.size;
        scl_compatibility_write(out, provenance,
                                is_whole ? module->binary.type : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
        scl_sources_write_lines(out, module, provenance);
    }
}

static bool holds(struct scl_bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.size, text, strlen(text));
}

/* Only debug information, the name of a type that has none, and the option -s put paths in bitcode, whose metadata has
 * its strings as they are. */
static bool may_hold_paths(const struct scl_binary *binary)
{
    struct scl_bytes provenances = binary->provenances;
    bool is_named = false;
    for (const char *text; (text = scl_record_take(&provenances, SCL_BINARY_OPTIONS).data);) {
        struct scl_options options;
        is_named |= scl_options_parse(&options, text, SCL_BUILD_COMPILE) != CL_SUCCESS ||
                    scl_record_find(scl_record_bytes(&options.for_compiler), SCL_TAG_SOURCE_NAME).data;
        scl_options_finish(&options);
    }
    return is_named || holds(binary->bitcode, "Debug Info Version") || holds(binary->bitcode, " at ");
}

/* Returns bitcode that lies in `result`. */
static struct scl_bytes hide_paths(struct scl_bytes bitcode, struct scl_record *result)
{
    struct scl_record job = {0};
    scl_record_add_number(&job, SCL_TAG_KIND, SCL_JOB_LINK);
    scl_record_add_text(&job, SCL_TAG_STAND_IN_FOLDER, SCL_SOURCES_UNSEEN);
    scl_record_add(&job, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    cl_int status = scl_job_run(&job, result);
    free(job.data);
    return status == CL_SUCCESS ? scl_record_find(scl_record_bytes(result), SCL_TAG_BITCODE) : (struct scl_bytes){0};
}

static void write_without_texts(struct scl_record *out, const struct scl_module *module)
{
    struct scl_binary binary = module->binary;
    struct scl_record result = {0}, provenances = {0};
    if (may_hold_paths(&binary))
        binary.bitcode = hide_paths(binary.bitcode, &result);
    write_provenances(&provenances, module);
    binary.provenances = scl_record_bytes(&provenances);
    out->failed = provenances.failed || !binary.bitcode.data;
    scl_binary_write(out, &binary);
    free(result.data);
    free(provenances.data);
}

/* The whole is cached, since a compilation that a dialect refuses is not. */
static void obtain(struct scl_record *out, const struct scl_module *module)
{
    struct scl_cache_key key = scl_cache_key(scl_record_bytes(&module->stored), scl_compiler_identity());
    if (scl_cache_read(key, out))
        return;
    free(out->data);
    *out = (struct scl_record){0};
    write_without_texts(out, module);
    struct scl_cache_claim claim;
    scl_cache_claim(&claim, key);
    scl_cache_settle(&claim, out->failed ? (struct scl_bytes){0} : scl_record_bytes(out));
}

struct scl_bytes scl_export_binary(struct scl_module *module)
{
    if (module->exported.data)
        return scl_record_bytes(&module->exported);
    /* One that the application gave, and has not built, goes back as it came. */
    if (!module->compiled.size || !remember_private_texts(module->binary.provenances))
        return scl_record_bytes(&module->stored);
    struct scl_record binary = {0};
    obtain(&binary, module);
    if (binary.failed)
        free(binary.data);
    else
        module->exported = binary;
    return scl_record_bytes(&module->exported);
}
