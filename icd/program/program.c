/* The entry points that create, retain and release programs. */
#include "icd/program/program.h"

#include "runtime/program/program.h"

bool scl_validate_program(struct scl_call *call, const char *name, cl_program program)
{
    return scl_validate_handle(call, name, program, SCL_KIND_PROGRAM) &&
           scl_validate_same_context(call, name, program->context);
}

bool scl_validate_device_list(struct scl_call *call, cl_uint device_count, const cl_device_id *devices)
{
    if (!devices != !device_count)
        return scl_refuse(call, CL_INVALID_VALUE, "num_devices is %u, but device_list is %s", device_count,
                          devices ? "not NULL" : "NULL");
    for (cl_uint i = 0; i < device_count; i++)
        if (!scl_validate_context_device(call, devices[i]))
            return false;
    return true;
}

bool scl_validate_program_device(struct scl_call *call, cl_program program, cl_device_id device)
{
    return scl_validate_device(call, device) &&
           (scl_program_device_build(program, device) ||
            scl_refuse(call, CL_INVALID_DEVICE, "the device is not one of the program's"));
}

static bool check_strings(struct scl_call *call, cl_uint count, const char **strings)
{
    if (count == 0)
        return scl_refuse(call, CL_INVALID_VALUE, "count is 0");
    if (!scl_validate_pointer(call, "strings", strings))
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return scl_refuse(call, CL_INVALID_VALUE, "strings[%u] is NULL", i);
    return true;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !check_strings(&call, count, strings))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_program_create_from_source(context, count, strings, lengths), status_out);
}

static bool check_binary(struct scl_call *call, cl_uint index, struct scl_bytes bytes)
{
    if (!bytes.data || bytes.size == 0)
        return scl_refuse(call, CL_INVALID_VALUE, "binaries[%u] is NULL, or its length is 0", index);
    struct scl_binary contents;
    const char *complaint = scl_binary_read(bytes, &contents);
    return !complaint || scl_refuse(call, CL_INVALID_BINARY, "binaries[%u] cannot be used: %s", index, complaint);
}

/* Every binary gets its own status, and the call gets the first error. */
static bool check_binaries(struct scl_call *call, cl_uint count, const size_t *lengths, const unsigned char **binaries,
                           cl_int *statuses)
{
    for (cl_uint i = 0; i < count; i++) {
        struct scl_call one = {.name = call->name, .context = call->context};
        if (!check_binary(&one, i, (struct scl_bytes){(const char *)binaries[i], lengths[i]}) && !call->status)
            call->status = one.status;
        if (statuses)
            statuses[i] = one.status;
    }
    return call->status == CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_statuses,
                                     cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_pointer(&call, "device_list", devices) ||
        !scl_validate_device_list(&call, device_count, devices) || !scl_validate_pointer(&call, "lengths", lengths) ||
        !scl_validate_pointer(&call, "binaries", binaries) ||
        !check_binaries(&call, device_count, lengths, binaries, binary_statuses))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_program_create_from_binaries(context, devices, device_count, lengths, binaries),
                      status_out);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                             const char *kernel_names, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_context(&call, context) && scl_validate_version(&call, 120) &&
        scl_validate_pointer(&call, "device_list", devices) && scl_validate_device_list(&call, device_count, devices) &&
        scl_validate_pointer(&call, "kernel_names", kernel_names))
        scl_refuse(&call, CL_INVALID_VALUE, "the device has no built-in kernels");
    return scl_return(&call, NULL, status_out);
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK *callback)(cl_program, void *), void *user_data)
{
    (void)callback, (void)user_data;
    struct scl_call call = {.name = __func__};
    if (scl_validate_program(&call, "program", program))
        scl_refuse(&call, CL_INVALID_OPERATION, "the device has no destructors of program-scope variables");
    return call.status;
}

cl_int clRetainProgram(cl_program program)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_program(&call, "program", program))
        scl_object_retain(&program->object);
    return call.status;
}

cl_int clReleaseProgram(cl_program program)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_program(&call, "program", program) ? scl_release(&call, &program->object) : call.status;
}
