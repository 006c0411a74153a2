/* cl_intel_global_variable_access: reading and writing a program's variables by name. */
#include "icd/base/extensions.h"
#include "icd/base/submit.h"
#include "icd/memory/region.h"
#include "icd/program/program.h"
#include "runtime/launch/variable.h"
#include "runtime/program/program.h"

/* Requires: the program's lock is held. */
static bool find_variable(struct scl_call *call, cl_program program, cl_device_id device, const char *name,
                          struct scl_variable_transfer *request)
{
    const struct scl_device_build *build = scl_program_serving_build(program, device);
    request->module = build ? scl_device_build_executable(build) : NULL;
    if (!request->module)
        return scl_refuse(call, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the queue's device");
    if (!name)
        return scl_refuse(call, CL_INVALID_VALUE, "name is NULL");
    request->variable = scl_variable_find(request->module, name);
    if (!request->variable)
        return scl_refuse(call, CL_INVALID_ARG_VALUE, "the program has no variable that the host may call %s", name);
    size_t limit = request->variable->bytes;
    return (request->offset <= limit && request->bytes <= limit - request->offset) ||
           scl_refuse(call, CL_INVALID_VALUE, "offset (%zu) and size (%zu) exceed the %zu bytes of %s", request->offset,
                      request->bytes, limit, name);
}

static struct scl_command *create_transfer(struct scl_call *call, cl_command_queue queue, cl_program program,
                                           const char *name, const void *ptr, struct scl_variable_transfer request)
{
    if (!scl_validate_program(call, "program", program) ||
        !scl_region_of_address(call, "ptr", ptr, request.bytes, &request.host))
        return NULL;
    pthread_mutex_lock(&program->lock);
    bool is_found = find_variable(call, program, queue->device, name, &request);
    if (is_found)
        scl_module_retain(request.module);
    pthread_mutex_unlock(&program->lock);
    if (!is_found)
        return NULL;
    struct scl_command *command = scl_variable_create_transfer(program->context, &request);
    scl_module_release(request.module);
    return command;
}

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name, cl_bool blocking,
                                        size_t size, size_t offset, void *ptr, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = create_transfer(&call, queue, program, name, ptr,
                                                  (struct scl_variable_transfer){.offset = offset, .bytes = size});
    return scl_submit_blocking(&call, queue, CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL, command, blocking, wait_count,
                               wait_list, event_out);
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name, cl_bool blocking,
                                         size_t size, size_t offset, const void *ptr, cl_uint wait_count,
                                         const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command =
        create_transfer(&call, queue, program, name, ptr,
                        (struct scl_variable_transfer){.offset = offset, .bytes = size, .writes = true});
    return scl_submit_blocking(&call, queue, CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL, command, blocking, wait_count,
                               wait_list, event_out);
}
