/* Turns a request to compile or link into the compiler's job, and its result into a module. */
#include "runtime/program/build_request.h"

#include "runtime/device/mode.h"
#include "runtime/device/profile.h"
#include "runtime/device/spirv.h"
#include "runtime/jobs/job.h"
#include "runtime/jobs/liberties.h"
#include "runtime/loader/loader.h"
#include "runtime/program/compatibility.h"
#include "runtime/program/provenance.h"
#include "runtime/program/sources.h"

#include <inttypes.h>
#include <stdio.h>

scl_build_observation *scl_build_observer;

static void start(struct scl_build_request *request, scl_dialect dialect, enum scl_job_kind kind,
                  cl_program_binary_type type, uint32_t flags)
{
    *request = (struct scl_build_request){.type = type, .flags = flags};
    scl_record_add_number(&request->job, SCL_TAG_KIND, kind);
    scl_record_add_number(&request->job, SCL_TAG_EXECUTABLE, type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    scl_record_add_number(&request->job, SCL_TAG_WITHHELD, scl_liberties_withheld(dialect));
}

void scl_build_request_init_compile(struct scl_build_request *request, scl_dialect dialect, cl_program_binary_type type,
                                    struct scl_bytes source, const char *options_text,
                                    const struct scl_options *options)
{
    unsigned version = dialect & SCL_DIALECT_VERSION, default_language = version < 120 ? version : 120;
    start(request, dialect, SCL_JOB_COMPILE, type, options->flags);
    scl_record_add_number(&request->job, SCL_TAG_LANGUAGE, options->language ? options->language : default_language);
    scl_record_add_number(&request->job, SCL_TAG_CXX, options->is_cxx);
    scl_record_add_number(&request->job, SCL_TAG_DEVICE_VERSION, version);
    for (size_t i = 0; i < SCL_FEATURE_COUNT; i++)
        if (scl_dialect_has(dialect, i) && scl_features[i].class != SCL_FEATURE_API)
            scl_record_add_text(&request->job, SCL_TAG_FEATURE, scl_features[i].name);
    scl_record_append(&request->job, scl_record_bytes(&options->for_compiler));
    scl_record_add(&request->job, SCL_TAG_SOURCE, source.data, source.size);

    scl_record_add(&request->provenances, SCL_BINARY_SOURCE, source.data, source.size);
    scl_record_add_text(&request->provenances, SCL_BINARY_OPTIONS, options_text);
}

void scl_build_request_note_strict_source(struct scl_build_request *request, struct scl_bytes source)
{
    if (source.data)
        scl_record_add(&request->provenances, SCL_BINARY_STRICT_SOURCE, source.data, source.size);
}

static void remember_header(struct scl_build_request *request, const char *name, struct scl_bytes text)
{
    scl_record_add_text(&request->provenances, SCL_BINARY_HEADER_NAME, name);
    scl_record_add(&request->provenances, SCL_BINARY_HEADER_TEXT, text.data, text.size);
}

void scl_build_request_add_header(struct scl_build_request *request, const char *name, struct scl_bytes text)
{
    scl_record_add_text(&request->job, SCL_TAG_FILE_NAME, name);
    scl_record_add(&request->job, SCL_TAG_FILE_TEXT, text.data, text.size);
    remember_header(request, name, text);
}

void scl_build_request_init_il(struct scl_build_request *request, scl_dialect dialect, cl_program_binary_type type,
                               struct scl_bytes il, const char *options_text, const struct scl_options *options)
{
    const struct scl_spirv_support support = scl_spirv_support(dialect);
    start(request, dialect, SCL_JOB_READ_IL, type, options->flags);
    for (size_t i = 0; i < support.instruction_set_count; i++)
        scl_record_add_text(&request->job, SCL_TAG_IL_EXTENSION, support.instruction_sets[i]);
    for (size_t i = 0; i < support.extension_count; i++)
        scl_record_add_text(&request->job, SCL_TAG_IL_EXTENSION, support.extensions[i]);
    for (size_t i = 0; i < support.capability_count; i++)
        scl_record_add(&request->job, SCL_TAG_IL_CAPABILITY, &support.capabilities[i], sizeof *support.capabilities);
    scl_record_append(&request->job, scl_record_bytes(&options->for_compiler));
    scl_record_add(&request->job, SCL_TAG_IL, il.data, il.size);

    scl_record_add(&request->provenances, SCL_BINARY_IL, il.data, il.size);
    scl_record_add_text(&request->provenances, SCL_BINARY_OPTIONS, options_text);
}

void scl_build_request_add_constant(struct scl_build_request *request, const struct scl_specialization *constant)
{
    scl_record_add(&request->job, SCL_TAG_SPECIALIZATION, constant, sizeof *constant);
    scl_record_add(&request->provenances, SCL_BINARY_SPECIALIZATION, constant, sizeof *constant);
}

void scl_build_request_init_link(struct scl_build_request *request, struct scl_module *const *inputs,
                                 size_t input_count, const struct scl_options *options)
{
    start(request, scl_profile()->dialect, SCL_JOB_LINK,
          options->create_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE, options->flags);
    scl_record_append(&request->job, scl_record_bytes(&options->for_compiler));
    /* A kernel runs in one floating-point mode, and flushing is only ever a permission: every input must give it. */
    uint32_t flush = SCL_PROGRAM_FLUSH_DENORMALS;
    for (size_t i = 0; i < input_count; i++) {
        const struct scl_binary *input = &inputs[i]->binary;
        scl_record_add(&request->job, SCL_TAG_BITCODE, input->bitcode.data, input->bitcode.size);
        scl_record_append(&request->provenances, input->provenances);
        request->flags |= input->flags & SCL_PROGRAM_ARGUMENT_INFO;
        flush &= input->flags;
        request->has_foreign_input |= input->dialect != scl_profile()->dialect;
    }
    request->flags |= flush;
}

void scl_build_request_note_headers(struct scl_build_request *request, struct scl_bytes result)
{
    for (const char *name; (name = scl_record_take(&result, SCL_TAG_FILE_NAME).data);)
        remember_header(request, name, scl_record_take(&result, SCL_TAG_FILE_TEXT));
}

void scl_build_request_finish(struct scl_build_request *request)
{
    free(request->job.data);
    free(request->provenances.data);
}

bool scl_build_request_equals(const struct scl_build_request *request, const struct scl_build_request *other)
{
    return request->type == other->type && request->flags == other->flags && !request->job.failed &&
           !other->job.failed && request->job.size == other->job.size &&
           memcmp(request->job.data, other->job.data, request->job.size) == 0;
}

/* The module keeps only the description, as its binary holds the rest. */
static struct scl_module *wrap_result(struct scl_build_request *request, struct scl_record *result)
{
    struct scl_record stored = {0}, description = {0};
    struct scl_bytes rest = scl_record_bytes(result), bitcode = {0};
    for (struct scl_record_field field; scl_record_next(&rest, &field);) {
        if (field.tag == SCL_TAG_BITCODE)
            bitcode = field.bytes;
        else if (field.tag != SCL_TAG_FILE_NAME && field.tag != SCL_TAG_FILE_TEXT)
            scl_record_add(&description, field.tag, field.bytes.data, field.bytes.size);
    }
    scl_build_request_note_headers(request, scl_record_bytes(result));
    stored.failed = request->provenances.failed;
    scl_binary_write(&stored, &(struct scl_binary){request->type, request->flags, bitcode,
                                                   scl_record_bytes(&request->provenances), scl_profile()->dialect});
    return scl_module_create(stored, description);
}

/* If so, sets the log. */
static bool exceeds_limit(const char *what, uint64_t bytes, uint64_t limit, char **log)
{
    if (bytes <= limit || !scl_profile()->is_strict)
        return false;
    if (asprintf(log, "error: %s takes %" PRIu64 " bytes; the device's limit is %" PRIu64 "\n", what, bytes, limit) < 0)
        *log = NULL;
    return true;
}

static bool exceeds_variable_limits(struct scl_bytes result, char **log)
{
    const struct scl_limits *limits = &scl_profile()->limits;
    return exceeds_limit("a program-scope variable", scl_record_number(result, SCL_TAG_LARGEST_VARIABLE_BYTES),
                         limits->variable_bytes, log) ||
           exceeds_limit("a constant variable", scl_record_number(result, SCL_TAG_LARGEST_CONSTANT_BYTES),
                         limits->constant_bytes, log);
}

cl_int scl_build_request_make(struct scl_build_request *request, struct scl_module **module, char **log)
{
    *log = NULL;
    unsigned language = (unsigned)scl_record_number(scl_record_bytes(&request->job), SCL_TAG_LANGUAGE);
    if (!scl_profile_has_language(language)) {
        if (asprintf(log, "error: this device does not support OpenCL C %u.%u\n", language / 100, language / 10 % 10) <
            0)
            *log = NULL;
        return CL_BUILD_PROGRAM_FAILURE;
    }

    /* Code is loaded only at a launch, but it is after a failed build that applications show the log. */
    const char *obstacle = request->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? scl_loader_obstacle() : NULL;
    if (obstacle) {
        *log = strdup(obstacle);
        return CL_BUILD_PROGRAM_FAILURE;
    }

    cl_int status = request->has_foreign_input ? scl_compatibility_check(request, log) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;

    struct scl_record result;
    status = scl_job_run(&request->job, &result);
    if (exceeds_variable_limits(scl_record_bytes(&result), log))
        status = CL_BUILD_PROGRAM_FAILURE;
    else
        *log = strdup(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG));
    if (status == CL_SUCCESS && scl_build_observer)
        scl_build_observer(request, scl_record_bytes(&result));
    if (status == CL_SUCCESS)
        *module = wrap_result(request, &result);
    /* A binary of the same text may come from elsewhere. */
    if (*module && scl_record_number(scl_record_bytes(&request->job), SCL_TAG_KIND) != SCL_JOB_LINK)
        scl_provenance_remember((*module)->binary.provenances);
    if (*module && request->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && scl_mode()->has_source_lines)
        *module = scl_sources_recompile(*module);
    free(result.data);
    return status == CL_SUCCESS && !*module ? CL_OUT_OF_HOST_MEMORY : status;
}
