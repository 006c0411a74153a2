/* The entry points that build, compile and link programs. */
#include "runtime/program/build.h"
#include "icd/program/program.h"
#include "runtime/base/settings.h"
#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"

#include <stdio.h>

/* The arguments that the three calls share, and the codes by which they differ. */
struct arguments {
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options_text;
    scl_build_callback callback;
    void *user_data;
    cl_int invalid_options, failure;
    char *all_options_text; /* With those of SOFTCL_BUILD_OPTIONS. */
    struct scl_options options;
    cl_int options_status;
};

struct headers {
    cl_uint count;
    const cl_program *programs;
    const char **names;
};

static bool check_request(struct scl_call *call, const struct arguments *asked)
{
    return scl_validate_device_list(call, asked->device_count, asked->devices) &&
           (asked->callback || !asked->user_data ||
            scl_refuse(call, CL_INVALID_VALUE, "pfn_notify is NULL, but user_data is not"));
}

static bool check_own_devices(struct scl_call *call, cl_program program, const struct arguments *asked)
{
    for (cl_uint i = 0; i < asked->device_count; i++)
        if (!scl_validate_program_device(call, program, asked->devices[i]))
            return false;
    return true;
}

static bool names_device(const struct arguments *asked, cl_program program, const struct scl_device_build *device_build)
{
    for (cl_uint i = 0; i < asked->device_count; i++)
        if (scl_program_device_build(program, asked->devices[i]) == device_build)
            return true;
    return asked->device_count == 0;
}

static void parse_options(struct arguments *asked, enum scl_build_step step)
{
    if (!asked->options_text)
        asked->options_text = "";
    const char *more = step == SCL_BUILD_COMPILE ? scl_settings()->build_options : NULL;
    if (asprintf(&asked->all_options_text, "%s%s%s", asked->options_text, more ? " " : "", more ? more : "") < 0) {
        asked->all_options_text = NULL;
        asked->options_status = CL_OUT_OF_HOST_MEMORY;
    } else {
        asked->options_status = scl_options_parse(&asked->options, asked->all_options_text, step);
    }
}

static void finish_options(struct arguments *asked)
{
    scl_options_finish(&asked->options);
    free(asked->all_options_text);
}

static bool check_options(struct scl_call *call, const struct arguments *asked)
{
    if (asked->options_status == CL_INVALID_BUILD_OPTIONS)
        return scl_refuse(call, asked->invalid_options, "%s", asked->options.complaint);
    return asked->options_status == CL_SUCCESS || scl_validate_allocated(call, NULL);
}

/* Takes the build, whose requests are ready. */
static void start(struct scl_call *call, const struct arguments *asked, struct scl_build *build)
{
    const char *obstacle = scl_build_claim(build, asked->options_text);
    if (obstacle) {
        scl_build_destroy(build);
        scl_refuse(call, CL_INVALID_OPERATION, "%s", obstacle);
    } else if (asked->options_status != CL_SUCCESS) {
        /* Applications show the log after any error, so it too says what is wrong with the options. */
        scl_build_reject(build, asked->options.complaint[0] ? asked->options.complaint : "out of memory");
        check_options(call, asked);
    } else {
        uint32_t number = scl_application_call(call->name, NULL);
        for (cl_uint i = 0; i < build->program->device_count; i++)
            build->requests[i].call = number;
        if (asked->callback)
            scl_handles_trust(&build->program->object);
        cl_int status = scl_build_run(build);
        /* Only clBuildProgram has this status, on which applications fall back to their source. */
        if (status == CL_INVALID_BINARY && asked->failure == CL_BUILD_PROGRAM_FAILURE)
            scl_refuse(call, status, "the binary was made under another profile");
        else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY)
            scl_refuse(call, asked->failure, "the program has errors, which its build log lists");
        else if (status != CL_SUCCESS)
            scl_validate_allocated(call, NULL);
    }
}

/* Hold the program's lock. */
static void plan_device(struct scl_build_request *request, cl_program program,
                        const struct scl_device_build *device_build, const struct arguments *asked,
                        cl_program_binary_type type, const struct headers *headers)
{
    const char *options_text = asked->all_options_text ? asked->all_options_text : "";
    if (program->input == SCL_PROGRAM_FROM_BINARY) {
        scl_build_request_init_link(request, &device_build->module, 1, &asked->options);
    } else if (program->input == SCL_PROGRAM_FROM_IL) {
        scl_build_request_init_il(request, scl_profile()->dialect, type, scl_record_bytes(&program->il), options_text,
                                  &asked->options);
        for (size_t i = 0; i < program->constant_count; i++)
            scl_build_request_add_constant(request, &program->constants[i]);
    } else {
        scl_build_request_init_compile(request, scl_profile()->dialect, type, scl_record_bytes(&program->source),
                                       options_text, &asked->options);
        scl_build_request_note_strict_source(request, scl_record_bytes(&program->strict_source));
        for (cl_uint i = 0; i < headers->count; i++)
            scl_build_request_add_header(request, headers->names[i], scl_record_bytes(&headers->programs[i]->source));
    }
}

static cl_int rebuild(struct scl_call *call, cl_program program, struct arguments *asked, cl_program_binary_type type,
                      const struct headers *headers)
{
    struct scl_build *build = scl_build_create(program, asked->callback, asked->user_data);
    if (!scl_validate_allocated(call, build))
        return call->status;
    parse_options(asked, SCL_BUILD_COMPILE);

    pthread_mutex_lock(&program->lock);
    for (cl_uint i = 0; i < program->device_count; i++)
        if (names_device(asked, program, &program->device_builds[i]))
            plan_device(&build->requests[i], program, &program->device_builds[i], asked, type, headers);
    pthread_mutex_unlock(&program->lock);
    start(call, asked, build);
    finish_options(asked);
    return call->status;
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                      scl_build_callback callback, void *user_data)
{
    struct scl_call call = {.name = __func__};
    struct arguments asked = {device_count,
                              devices,
                              options,
                              callback,
                              user_data,
                              .invalid_options = CL_INVALID_BUILD_OPTIONS,
                              .failure = CL_BUILD_PROGRAM_FAILURE};
    if (!scl_validate_program(&call, "program", program) || !check_request(&call, &asked) ||
        !check_own_devices(&call, program, &asked))
        return call.status;
    if (program->input == SCL_PROGRAM_FROM_LINK) {
        scl_refuse(&call, CL_INVALID_OPERATION, "the program was made by clLinkProgram");
        return call.status;
    }
    return rebuild(&call, program, &asked, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, &(struct headers){0});
}

static bool check_has_source(struct scl_call *call, const char *name, cl_program program)
{
    return program->input == SCL_PROGRAM_FROM_SOURCE ||
           scl_refuse(call, CL_INVALID_OPERATION, "%s has no source", name);
}

static bool check_headers(struct scl_call *call, const struct headers *headers)
{
    if (!headers->programs != !headers->count || !headers->names != !headers->count)
        return scl_refuse(call, CL_INVALID_VALUE,
                          "num_input_headers is %u, so input_headers and header_include_names must %sbe NULL",
                          headers->count, headers->count ? "not " : "");
    for (cl_uint i = 0; i < headers->count; i++)
        if (!scl_validate_program(call, "an input header", headers->programs[i]) ||
            !check_has_source(call, "an input header", headers->programs[i]) ||
            !scl_validate_pointer(call, "a header's name", headers->names[i]))
            return false;
    return true;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *header_programs, const char **header_names,
                        scl_build_callback callback, void *user_data)
{
    struct scl_call call = {.name = __func__};
    struct arguments asked = {device_count,
                              devices,
                              options,
                              callback,
                              user_data,
                              .invalid_options = CL_INVALID_COMPILER_OPTIONS,
                              .failure = CL_COMPILE_PROGRAM_FAILURE};
    const struct headers headers = {header_count, header_programs, header_names};
    if (!scl_validate_program(&call, "program", program) || !scl_validate_version(&call, 120) ||
        !check_request(&call, &asked) || !check_own_devices(&call, program, &asked))
        return call.status;
    /* With SPIR-V, the arguments about headers are ignored. */
    if (program->input != SCL_PROGRAM_FROM_IL &&
        (!check_headers(&call, &headers) || !check_has_source(&call, "the program", program)))
        return call.status;
    return rebuild(&call, program, &asked, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, &headers);
}

static bool check_inputs(struct scl_call *call, cl_uint input_count, const cl_program *inputs)
{
    if (input_count == 0 || !inputs)
        return scl_refuse(call, CL_INVALID_VALUE, "num_input_programs is 0, or input_programs is NULL");
    for (cl_uint i = 0; i < input_count; i++)
        if (!scl_validate_program(call, "an input program", inputs[i]))
            return false;
    return true;
}

/* Returns the program's object or library for the device, retained, or NULL. */
static struct scl_module *linkable_module(cl_program program, cl_device_id device, bool *is_busy)
{
    if (!scl_program_device_build(program, device))
        return NULL;
    pthread_mutex_lock(&program->lock);
    const struct scl_device_build *device_build = scl_program_serving_build(program, device);
    *is_busy |= device_build->status == CL_BUILD_IN_PROGRESS;
    bool linkable = device_build->module && device_build->module->binary.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    struct scl_module *module = linkable ? scl_module_retain(device_build->module) : NULL;
    pthread_mutex_unlock(&program->lock);
    return module;
}

/* Leaves the request empty for a device that none of the inputs has anything for. */
static bool plan_link(struct scl_call *call, const struct arguments *asked, cl_device_id device, cl_uint input_count,
                      const cl_program *inputs, struct scl_build_request *request)
{
    struct scl_module **modules = calloc(input_count, sizeof(struct scl_module *));
    if (!modules)
        return scl_validate_allocated(call, NULL);
    cl_uint found = 0;
    bool is_busy = false;
    for (cl_uint i = 0; i < input_count; i++) {
        modules[i] = linkable_module(inputs[i], device, &is_busy);
        found += modules[i] != NULL;
    }
    if (is_busy)
        scl_refuse(call, CL_INVALID_OPERATION, "the compilation of an input program has not finished");
    else if (found == input_count)
        scl_build_request_init_link(request, modules, input_count, &asked->options);
    else if (found > 0)
        scl_refuse(call, CL_INVALID_OPERATION, "only %u of the %u input programs are compiled objects or libraries",
                   found, input_count);
    for (cl_uint i = 0; i < input_count; i++)
        scl_module_release(modules[i]);
    free(modules);
    return call->status == CL_SUCCESS;
}

/* Returns NULL if linking cannot begin. A link that fails still gives a program, which holds the log. */
static cl_program link_program(struct scl_call *call, const struct arguments *asked, cl_uint input_count,
                               const cl_program *inputs)
{
    cl_context context = call->context;
    cl_program program =
        asked->devices ? scl_program_create(context, SCL_PROGRAM_FROM_LINK, asked->devices, asked->device_count)
                       : scl_program_create(context, SCL_PROGRAM_FROM_LINK, context->devices, context->device_count);
    struct scl_build *build = program ? scl_build_create(program, asked->callback, asked->user_data) : NULL;
    bool planned = build != NULL;
    for (cl_uint i = 0; planned && i < program->device_count; i++)
        planned = plan_link(call, asked, program->device_builds[i].device, input_count, inputs, &build->requests[i]);
    if (planned) {
        start(call, asked, build);
        if (call->status != CL_OUT_OF_HOST_MEMORY)
            return program;
    } else if (build) {
        scl_build_destroy(build);
    }
    if (program)
        scl_object_release(&program->object);
    return NULL;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, scl_build_callback callback, void *user_data,
                         cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct arguments asked = {device_count,
                              devices,
                              options,
                              callback,
                              user_data,
                              .invalid_options = CL_INVALID_LINKER_OPTIONS,
                              .failure = CL_LINK_PROGRAM_FAILURE};
    if (!scl_validate_context(&call, context) || !scl_validate_version(&call, 120) || !check_request(&call, &asked) ||
        !check_inputs(&call, input_count, inputs))
        return scl_return(&call, NULL, status_out);
    parse_options(&asked, SCL_BUILD_LINK);
    cl_program program = check_options(&call, &asked) ? link_program(&call, &asked, input_count, inputs) : NULL;
    finish_options(&asked);
    return scl_return(&call, program, status_out);
}

/* Both are hints. LLVM cannot be unloaded and loaded again, and holds little memory between jobs. */

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_handle(&call, "platform", platform, SCL_KIND_PLATFORM))
        scl_validate_version(&call, 120);
    return call.status;
}
