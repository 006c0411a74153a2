/* The entry points of optional features that the device lacks. Each returns what the specification says it then must.
 */
#include "icd/check.h"

/* The signatures are the specification's, and a refusal needs only the first handle. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static cl_int refuse_in_context(const char *name, cl_context context, const char *feature)
{
    struct scl_call call = {.name = name};
    if (scl_check_context(&call, context))
        scl_refuse(&call, CL_INVALID_OPERATION, "the device has no %s", feature);
    return call.status;
}

static cl_int refuse_extension(const char *name, const char *extension)
{
    struct scl_call call = {.name = name};
    scl_refuse(&call, CL_INVALID_OPERATION, "the device does not have %s", extension);
    return call.status;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size, cl_uint pipe_max_packets,
                    const cl_pipe_properties *properties, cl_int *errcode_ret)
{
    struct scl_call call = {.status = refuse_in_context(__func__, context, "pipes")};
    return scl_return(&call, NULL, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size, void *param_value,
                     size_t *param_value_size_ret)
{
    struct scl_call call = {.name = __func__};
    if (scl_check_memory(&call, "pipe", pipe))
        scl_refuse(&call, CL_INVALID_MEM_OBJECT, "pipe is a buffer or an image");
    return call.status;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue command_queue)
{
    struct scl_call call = {.name = __func__};
    if (scl_check_context(&call, context) && scl_check_context_device(&call, device))
        scl_refuse(&call, CL_INVALID_OPERATION, "the device has no queues of its own");
    return call.status;
}

cl_int clCreateSubDevicesEXT(cl_device_id in_device, const cl_device_partition_property_ext *properties,
                             cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

cl_int clRetainDeviceEXT(cl_device_id device)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

cl_int clReleaseDeviceEXT(cl_device_id device)
{
    return refuse_extension(__func__, "cl_ext_device_fission");
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
