/* A program object: its source, and for each of its devices the last build. */
#include "runtime/program/program.h"

#include "runtime/jobs/liberties.h"
#include "runtime/program/text.h"

static void destroy(struct scl_object *object)
{
    cl_program program = (cl_program)object;
    for (cl_uint i = 0; i < program->device_count; i++) {
        free(program->device_builds[i].options);
        free(program->device_builds[i].log);
        scl_module_release(program->device_builds[i].module);
    }
    free(program->device_builds);
    free(program->source.data);
    free(program->strict_source.data);
    free(program->il.data);
    free(program->constants);
    pthread_cond_destroy(&program->build_ended);
    pthread_mutex_destroy(&program->lock);
    scl_object_drop(&program->context->object);
}

cl_program scl_program_create(cl_context context, enum scl_program_input input, const cl_device_id *devices,
                              cl_uint device_count)
{
    struct scl_device_build *device_builds = calloc(device_count, sizeof *device_builds);
    cl_program program = device_builds ? scl_object_create(SCL_KIND_PROGRAM, sizeof *program, destroy) : NULL;
    if (!program) {
        free(device_builds);
        return NULL;
    }
    for (cl_uint i = 0; i < device_count; i++)
        device_builds[i] = (struct scl_device_build){.device = devices[i], .status = CL_BUILD_NONE};
    scl_object_hold(&context->object);
    program->context = context;
    program->input = input;
    program->device_builds = device_builds;
    program->device_count = device_count;
    pthread_mutex_init(&program->lock, NULL);
    pthread_cond_init(&program->build_ended, NULL);
    return program;
}

cl_program scl_program_create_from_source(cl_context context, cl_uint count, const char **strings,
                                          const size_t *lengths)
{
    struct scl_record source = scl_text_join(count, strings, lengths, scl_liberties_withheld(scl_profile()->dialect));
    struct scl_record strict = scl_text_join(count, strings, lengths, UINT64_MAX);
    source.failed |= strict.failed;
    /* A liberty only ever takes bytes away. */
    if (source.failed || strict.size == source.size) {
        free(strict.data);
        strict = (struct scl_record){0};
    }
    cl_program program =
        source.failed ? NULL
                      : scl_program_create(context, SCL_PROGRAM_FROM_SOURCE, context->devices, context->device_count);
    if (!program) {
        free(source.data);
        free(strict.data);
        return NULL;
    }
    program->source = source;
    program->strict_source = strict;
    return program;
}

cl_program scl_program_create_from_il(cl_context context, struct scl_bytes il)
{
    struct scl_record copy = {0};
    scl_record_append(&copy, il);
    cl_program program =
        copy.failed ? NULL : scl_program_create(context, SCL_PROGRAM_FROM_IL, context->devices, context->device_count);
    if (program)
        program->il = copy;
    else
        free(copy.data);
    return program;
}

bool scl_program_specialize(cl_program program, struct scl_specialization constant)
{
    pthread_mutex_lock(&program->lock);
    size_t place = 0;
    while (place < program->constant_count && program->constants[place].id != constant.id)
        place++;
    bool is_new = place == program->constant_count;
    struct scl_specialization *constants =
        is_new ? reallocarray(program->constants, place + 1, sizeof constant) : program->constants;
    if (constants) {
        constants[place] = constant;
        program->constants = constants;
        program->constant_count += is_new;
    }
    pthread_mutex_unlock(&program->lock);
    return constants != NULL;
}

cl_program scl_program_create_from_binaries(cl_context context, const cl_device_id *devices, cl_uint device_count,
                                            const size_t *lengths, const unsigned char **binaries)
{
    cl_program program = scl_program_create(context, SCL_PROGRAM_FROM_BINARY, devices, device_count);
    for (cl_uint i = 0; program && i < device_count; i++) {
        struct scl_record stored = {0};
        scl_record_append(&stored, (struct scl_bytes){(const char *)binaries[i], lengths[i]});
        program->device_builds[i].module = scl_module_create(stored, (struct scl_record){0});
        if (!program->device_builds[i].module) {
            scl_object_release(&program->object);
            return NULL;
        }
    }
    return program;
}

struct scl_device_build *scl_program_device_build(cl_program program, cl_device_id device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < program->device_count; i++)
            if (program->device_builds[i].device == device)
                return &program->device_builds[i];
    return NULL;
}

const struct scl_device_build *scl_program_serving_build(cl_program program, cl_device_id device)
{
    const struct scl_device_build *own = scl_program_device_build(program, device), *device_build = own;
    while (device_build && device_build->status == CL_BUILD_NONE && !device_build->module)
        device_build = scl_program_device_build(program, device_build->device->parent);
    return device_build ? device_build : own;
}

struct scl_module *scl_device_build_executable(const struct scl_device_build *device_build)
{
    bool built = device_build->status == CL_BUILD_SUCCESS &&
                 device_build->module->binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return built ? device_build->module : NULL;
}

struct scl_module *scl_program_executable(cl_program program)
{
    struct scl_module *module = NULL;
    for (cl_uint i = 0; i < program->device_count && !module; i++)
        module = scl_device_build_executable(&program->device_builds[i]);
    return module;
}

static bool is_building(cl_program program)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->device_builds[i].status == CL_BUILD_IN_PROGRESS)
            return true;
    return false;
}

void scl_program_lock_idle(cl_program program)
{
    pthread_mutex_lock(&program->lock);
    while (is_building(program))
        pthread_cond_wait(&program->build_ended, &program->lock);
}
