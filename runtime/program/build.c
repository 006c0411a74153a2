/* One call of clBuildProgram, clCompileProgram or clLinkProgram, from its start to its callback. */
#include "runtime/program/build.h"

#include "runtime/base/log.h"
#include "runtime/jobs/compiler.h"
#include "runtime/process/thread.h"
#include "runtime/process/upcall.h"

#include <stdio.h>

static bool covers(const struct scl_build *build, cl_uint device_build)
{
    return build->requests[device_build].type != CL_PROGRAM_BINARY_TYPE_NONE;
}

struct scl_build *scl_build_create(cl_program program, scl_build_callback callback, void *user_data)
{
    struct scl_build *build = calloc(1, sizeof *build + program->device_count * sizeof *build->requests);
    if (!build)
        return NULL;
    scl_object_hold(&program->object);
    build->program = program;
    build->callback = callback;
    build->user_data = user_data;
    return build;
}

void scl_build_destroy(struct scl_build *build)
{
    for (cl_uint i = 0; i < build->program->device_count; i++)
        scl_build_request_finish(&build->requests[i]);
    scl_object_drop(&build->program->object);
    free(build);
}

const char *scl_build_claim(struct scl_build *build, const char *options)
{
    cl_program program = build->program;
    pthread_mutex_lock(&program->lock);
    const char *obstacle = program->kernel_count ? "the program still has kernel objects" : NULL;
    for (cl_uint i = 0; i < program->device_count; i++)
        if (covers(build, i) && program->device_builds[i].status == CL_BUILD_IN_PROGRESS)
            obstacle = "an earlier build of the program has not finished";

    for (cl_uint i = 0; i < program->device_count && !obstacle; i++) {
        struct scl_device_build *device_build = &program->device_builds[i];
        if (!covers(build, i))
            continue;
        free(device_build->options);
        free(device_build->log);
        device_build->options = strdup(options);
        device_build->log = NULL;
        device_build->status = CL_BUILD_IN_PROGRESS;
    }
    pthread_mutex_unlock(&program->lock);
    return obstacle;
}

/* Ends one device build's build, which has failed if `module` is NULL. */
static void conclude(cl_program program, struct scl_device_build *device_build, struct scl_module *module,
                     const char *log)
{
    struct scl_module *replaced = NULL;
    pthread_mutex_lock(&program->lock);
    /* A program that was made from a binary has nothing else to be built from next time. */
    if (module || program->input != SCL_PROGRAM_FROM_BINARY) {
        replaced = device_build->module;
        device_build->module = module ? scl_module_retain(module) : NULL;
    }
    device_build->log = log ? strdup(log) : NULL;
    device_build->status = module ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    pthread_cond_broadcast(&program->build_ended);
    pthread_mutex_unlock(&program->lock);
    scl_module_release(replaced);
}

static cl_int make_modules(struct scl_build *build)
{
    cl_int outcome = CL_SUCCESS;
    const struct scl_build_request *made = NULL;
    struct scl_module *module = NULL;
    char *log = NULL;
    for (cl_uint i = 0; i < build->program->device_count; i++) {
        if (!covers(build, i))
            continue;
        /* All devices run the same code, so they can share a module, and with it the native code. But each has
         * variables of its own. */
        if (!made || (module && module->initialiser) || !scl_build_request_equals(made, &build->requests[i])) {
            scl_module_release(module);
            free(log);
            module = NULL;
            made = &build->requests[i];
            cl_int status = scl_build_request_make(&build->requests[i], &module, &log);
            outcome = outcome == CL_SUCCESS ? status : outcome;
            if (module)
                module->zeroes_memory = build->program->context->zeroes_memory;
            if (log && log[0])
                scl_log(module ? SCL_LOG_INFO : SCL_LOG_ERROR, "a build's log:\n%.*s", (int)strlen(log) - 1, log);
        }
        conclude(build->program, &build->program->device_builds[i], module, log);
    }
    scl_module_release(module);
    free(log);
    return outcome;
}

static cl_int complete(struct scl_build *build)
{
    cl_int status = make_modules(build);
    scl_upcall_forgo();
    if (build->callback)
        build->callback(build->program, build->user_data);
    scl_build_destroy(build);
    return status;
}

static void *complete_on_thread(void *build)
{
    complete(build);
    return NULL;
}

cl_int scl_build_run(struct scl_build *build)
{
    __typeof__(scl_thread_start) *start = scl_compiler_is_at_hand() ? scl_thread_start : scl_upcall_start_thread;
    if (build->callback && start("softcl-build", complete_on_thread, build))
        return CL_SUCCESS;
    return complete(build);
}

void scl_build_reject(struct scl_build *build, const char *complaint)
{
    char log[256];
    snprintf(log, sizeof log, "error: %s\n", complaint);
    for (cl_uint i = 0; i < build->program->device_count; i++)
        if (covers(build, i))
            conclude(build->program, &build->program->device_builds[i], NULL, log);
    scl_build_destroy(build);
}
