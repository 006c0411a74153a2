/* clEnqueueNativeKernel. */
#include "runtime/launch/native.h"

#include "icd/base/submit.h"
#include "icd/base/validate.h"

static bool check_arguments(struct scl_call *call, const void *args, size_t cb_args)
{
    if (!(scl_profile()->execution & CL_EXEC_NATIVE_KERNEL))
        return scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device has no native kernels");
    return (args != NULL) == (cb_args > 0) ||
           scl_refuse(call, CL_INVALID_VALUE, "args is %s, but cb_args is %zu", args ? "not NULL" : "NULL", cb_args);
}

static bool check_buffers(struct scl_call *call, const void *args, size_t cb_args, cl_uint count, const cl_mem *buffers,
                          const void **places)
{
    if ((count > 0) != (buffers != NULL) || (count > 0) != (places != NULL))
        return scl_refuse(call, CL_INVALID_VALUE,
                          "mem_list and args_mem_loc must be NULL just when num_mem_objects (%u) is 0", count);
    for (cl_uint i = 0; i < count; i++) {
        size_t offset = (uintptr_t)places[i] - (uintptr_t)args;
        if (cb_args < sizeof(void *) || offset > cb_args - sizeof(void *))
            return scl_refuse(call, CL_INVALID_VALUE, "args_mem_loc[%u] is outside the %zu bytes of args", i, cb_args);
        if (!scl_validate_buffer(call, "an element of mem_list", buffers[i]))
            return false;
    }
    return true;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *args, size_t cb_args,
                             cl_uint buffer_count, const cl_mem *buffers, const void **places, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_pointer(&call, "user_func", (const void *)function) ||
        !check_arguments(&call, args, cb_args) || !check_buffers(&call, args, cb_args, buffer_count, buffers, places) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    struct scl_command *command = scl_native_create(function, args, cb_args, buffer_count, buffers, places);
    return scl_submit(&call, queue, CL_COMMAND_NATIVE_KERNEL, command, wait_count, wait_list, event_out);
}
