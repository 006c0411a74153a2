/* The queries about programs and their builds. */
#include "icd/base/reply.h"
#include "icd/program/program.h"
#include "runtime/program/export.h"
#include "runtime/program/kernel_info.h"
#include "runtime/program/program.h"

/* Answers are gathered under the program's lock and given after it, because a refusal calls the application. */
static cl_int reply_gathered(struct scl_reply *reply, struct scl_record *answer)
{
    if (answer->failed)
        scl_validate_allocated(reply->call, NULL);
    else
        scl_reply_bytes(reply, answer->data, answer->size);
    free(answer->data);
    return reply->call->status;
}

static void gather(struct scl_record *answer, const void *value, size_t bytes)
{
    scl_record_append(answer, (struct scl_bytes){value, bytes});
}

static void gather_text(struct scl_record *answer, const char *text)
{
    gather(answer, text, text ? strlen(text) : 0);
}

static cl_int reply_devices(struct scl_reply *reply, cl_program program)
{
    struct scl_record answer = {0};
    for (cl_uint i = 0; i < program->device_count; i++)
        gather(&answer, &program->device_builds[i].device, sizeof(cl_device_id));
    return reply_gathered(reply, &answer);
}

/* A running build is waited for, or the binaries could outgrow the room that the application makes from this. */
static cl_int reply_binary_sizes(struct scl_reply *reply, cl_program program)
{
    struct scl_record answer = {0};
    scl_program_lock_idle(program);
    for (const struct scl_device_build *at = program->device_builds;
         at < program->device_builds + program->device_count; at++) {
        struct scl_bytes binary = at->module ? scl_export_binary(at->module) : (struct scl_bytes){"", 0};
        answer.failed |= !binary.data;
        gather(&answer, &binary.size, sizeof binary.size);
    }
    pthread_mutex_unlock(&program->lock);
    return reply_gathered(reply, &answer);
}

/* The application's buffer is an input here: it says where each binary goes. */
static cl_int reply_binaries(struct scl_reply *reply, cl_program program)
{
    size_t bytes = program->device_count * sizeof(unsigned char *);
    unsigned char **destinations = reply->value;
    if (destinations && reply->capacity_bytes < bytes) {
        scl_refuse(reply->call, CL_INVALID_VALUE, "param_value_size (%zu) must be at least %zu", reply->capacity_bytes,
                   bytes);
        return reply->call->status;
    }
    if (reply->bytes_out)
        *reply->bytes_out = bytes;
    scl_program_lock_idle(program);
    struct scl_bytes binary = {"", 0};
    for (cl_uint i = 0; destinations && binary.data && i < program->device_count; i++) {
        if (!program->device_builds[i].module || !destinations[i])
            continue;
        binary = scl_export_binary(program->device_builds[i].module);
        if (binary.data)
            memcpy(destinations[i], binary.data, binary.size);
    }
    pthread_mutex_unlock(&program->lock);
    scl_validate_allocated(reply->call, binary.data);
    return reply->call->status;
}

static cl_int reply_about_executable(struct scl_reply *reply, cl_program program, cl_program_info query)
{
    struct scl_record answer = {0};
    scl_program_lock_idle(program);
    const struct scl_module *module = scl_program_executable(program);
    if (module && query == CL_PROGRAM_NUM_KERNELS) {
        gather(&answer, &module->kernel_count, sizeof(size_t));
    } else if (module && query == CL_PROGRAM_KERNEL_NAMES) {
        for (size_t i = 0; i < module->kernel_count; i++) {
            gather_text(&answer, i ? ";" : "");
            gather_text(&answer, module->kernels[i].name);
        }
        gather(&answer, "", 1);
    } else if (module) {
        gather(&answer, &(cl_bool){CL_FALSE}, sizeof(cl_bool));
    }
    pthread_mutex_unlock(&program->lock);
    if (module)
        return reply_gathered(reply, &answer);
    scl_refuse(reply->call, CL_INVALID_PROGRAM_EXECUTABLE, "the program has no built executable");
    return reply->call->status;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t capacity_bytes, void *value,
                        size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_program(&call, "program", program))
        return call.status;
    unsigned version = scl_profile()->version;

    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&program->object));
    case CL_PROGRAM_CONTEXT:
        return SCL_REPLY(&reply, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return SCL_REPLY(&reply, cl_uint, program->device_count);
    case CL_PROGRAM_DEVICES:
        return reply_devices(&reply, program);
    case CL_PROGRAM_BINARY_SIZES:
        return reply_binary_sizes(&reply, program);
    case CL_PROGRAM_SOURCE:
        return scl_reply_bytes(&reply, program->source.data ? program->source.data : "", program->source.size + 1);
    case CL_PROGRAM_BINARIES:
        return reply_binaries(&reply, program);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return version < 120 ? scl_reply_unknown(&reply, query) : reply_about_executable(&reply, program, query);
    case CL_PROGRAM_IL:
        return version < 210 ? scl_reply_unknown(&reply, query)
                             : scl_reply_bytes(&reply, program->il.data, program->il.size);
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return version < 220 ? scl_reply_unknown(&reply, query) : reply_about_executable(&reply, program, query);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

/* WebCL's bindings have a buffer of a fixed size. The first diagnostics are those that matter. */
static void shorten_log(struct scl_record *log)
{
    static const char note[] = "\n[the rest of the log does not fit in WebCL's 8192 bytes]\n";
    enum { ROOM_BYTES = 8192, KEPT_BYTES = ROOM_BYTES - sizeof note };
    if (log->failed || log->size < ROOM_BYTES)
        return;
    const char *line_end = memrchr(log->data, '\n', KEPT_BYTES);
    log->size = line_end ? (size_t)(line_end - log->data) : KEPT_BYTES;
    gather_text(log, note);
}

/* Returns false for an unknown query. Hold the program's lock. */
static bool gather_build_info(struct scl_record *answer, const struct scl_device_build *device_build,
                              cl_program_build_info query)
{
    struct scl_module *module = device_build->module;
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
        gather(answer, &device_build->status, sizeof device_build->status);
        return true;
    case CL_PROGRAM_BUILD_OPTIONS:
        gather_text(answer, device_build->options);
        gather(answer, "", 1);
        return true;
    case CL_PROGRAM_BUILD_LOG:
        gather_text(answer, device_build->log);
        if (module) {
            pthread_mutex_lock(&module->lock);
            scl_record_append(answer, scl_record_bytes(&module->late_log));
            pthread_mutex_unlock(&module->lock);
        }
        if (scl_profile()->webcl)
            shorten_log(answer);
        gather(answer, "", 1);
        return true;
    case CL_PROGRAM_BINARY_TYPE:
        gather(answer, &(cl_program_binary_type){module ? module->binary.type : CL_PROGRAM_BINARY_TYPE_NONE},
               sizeof(cl_program_binary_type));
        return scl_profile()->version >= 120;
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        gather(answer,
               &(size_t){module ? scl_record_number(scl_record_bytes(&module->compiled), SCL_TAG_VARIABLE_BYTES) : 0},
               sizeof(size_t));
        return scl_profile()->version >= 200;
    default:
        return false;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query,
                             size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_program(&call, "program", program) || !scl_validate_program_device(&call, program, device))
        return call.status;

    struct scl_record answer = {0};
    pthread_mutex_lock(&program->lock);
    bool known = gather_build_info(&answer, scl_program_serving_build(program, device), query);
    pthread_mutex_unlock(&program->lock);
    if (known)
        return reply_gathered(&reply, &answer);
    free(answer.data);
    return scl_reply_unknown(&reply, query);
}
