/* The entry points that give kernels addresses: of SVM, of USM, or within buffers. */
#include "icd/base/extensions.h"
#include "icd/kernel/kernel.h"

/* Any value is valid, as it is for a C function, if the kernel does not follow it. */
static bool set_pointer(struct scl_call *call, cl_kernel kernel, cl_uint index, const void *pointer)
{
    if (!scl_validate_argument_index(call, kernel, index))
        return false;
    const struct scl_parameter *parameter = &kernel->info->parameters[index];
    if (parameter->traits.kind != SCL_PARAMETER_GLOBAL && parameter->traits.kind != SCL_PARAMETER_CONSTANT)
        return scl_refuse(call, CL_INVALID_ARG_VALUE,
                          "argument %u (%s %s) of kernel %s is not a global or constant pointer", index,
                          parameter->type, parameter->name, kernel->info->name);
    scl_kernel_set_address(kernel, index, (uintptr_t)pointer);
    return true;
}

bool scl_argument_set_svm(struct scl_call *call, cl_kernel kernel, cl_uint index, const void *pointer)
{
    return scl_validate_svm_support(call) && set_pointer(call, kernel, index, pointer);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_kernel(&call, kernel))
        scl_argument_set_svm(&call, kernel, index, pointer);
    return call.status;
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_kernel(&call, kernel))
        set_pointer(&call, kernel, index, pointer);
    return call.status;
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_ulong address)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_kernel(&call, kernel) || !scl_validate_argument_index(&call, kernel, index))
        return call.status;
    if (kernel->info->parameters[index].traits.kind == SCL_PARAMETER_GLOBAL)
        scl_kernel_set_address(kernel, index, address);
    else
        scl_refuse(&call, CL_INVALID_ARG_INDEX, "argument %u of kernel %s is not a global pointer", index,
                   kernel->info->name);
    return call.status;
}

static bool check_pointers(struct scl_call *call, size_t size, const void *value)
{
    if (size % sizeof(void *) != 0)
        return scl_refuse(call, CL_INVALID_VALUE, "param_value_size (%zu) is not that of a list of pointers", size);
    return size == 0 || scl_validate_pointer(call, "param_value", value);
}

static bool check_switch(struct scl_call *call, size_t size, const void *value)
{
    if (size != sizeof(cl_bool))
        return scl_refuse(call, CL_INVALID_VALUE, "param_value_size (%zu) is not that of a cl_bool", size);
    return scl_validate_pointer(call, "param_value", value);
}

/* A kernel can reach all of the process's memory, so the pointers that it is told of need no keeping. */
bool scl_validate_exec_info(struct scl_call *call, cl_kernel_exec_info name, size_t size, const void *value)
{
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
        return scl_validate_svm_support(call) && check_pointers(call, size, value);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        return scl_validate_svm_support(call) && check_switch(call, size, value) &&
               (scl_profile()->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM || !memcmp(value, &(cl_bool){CL_FALSE}, size) ||
                scl_refuse(call, CL_INVALID_OPERATION, "under SOFTCL_PROFILE the device has no system SVM"));
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        return scl_validate_feature(call, SCL_HAS_cl_ext_buffer_device_address) && check_pointers(call, size, value);
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        return scl_validate_feature(call, SCL_HAS_cl_intel_unified_shared_memory) && check_pointers(call, size, value);
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return scl_validate_feature(call, SCL_HAS_cl_intel_unified_shared_memory) && check_switch(call, size, value);
    default:
        return scl_validate_svm_support(call) &&
               scl_refuse(call, CL_INVALID_VALUE, "param_name (%#x) is not supported", name);
    }
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_kernel(&call, kernel) && scl_validate_exec_info(&call, name, size, value))
        kernel->has_execution_info = true;
    return call.status;
}
