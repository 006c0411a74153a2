/* The queries about kernels and their arguments. None of them makes code be generated. */
#include "icd/base/reply.h"
#include "icd/kernel/kernel.h"
#include "runtime/check/application/application.h"
#include "runtime/jobs/liberties.h"
#include "runtime/program/options.h"

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_kernel(&call, kernel))
        return call.status;

    switch (query) {
    case CL_KERNEL_FUNCTION_NAME:
        return scl_reply_string(&reply, kernel->info->name);
    case CL_KERNEL_NUM_ARGS:
        return SCL_REPLY(&reply, cl_uint, kernel->info->traits.parameter_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&kernel->object));
    case CL_KERNEL_CONTEXT:
        return SCL_REPLY(&reply, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return SCL_REPLY(&reply, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        if (scl_profile()->version < 120)
            return scl_reply_unknown(&reply, query);
        return scl_reply_string(&reply,
                                kernel->program->input == SCL_PROGRAM_FROM_BINARY ? "" : kernel->info->attributes);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct scl_parameter_traits *traits)
{
    switch (traits->kind) {
    case SCL_PARAMETER_GLOBAL:
    case SCL_PARAMETER_IMAGE:
    case SCL_PARAMETER_PIPE:
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case SCL_PARAMETER_CONSTANT:
        return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case SCL_PARAMETER_LOCAL:
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

static cl_kernel_arg_access_qualifier access_qualifier(const struct scl_parameter_traits *traits)
{
    bool writes = traits->qualifiers & SCL_QUALIFIER_WRITE;
    if (traits->qualifiers & SCL_QUALIFIER_READ)
        return writes ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return writes ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier type_qualifier(const struct scl_parameter_traits *traits)
{
    return (traits->qualifiers & SCL_QUALIFIER_CONST ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (traits->qualifiers & SCL_QUALIFIER_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (traits->qualifiers & SCL_QUALIFIER_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
           (traits->kind == SCL_PARAMETER_PIPE ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

static bool check_described(struct scl_call *call, cl_kernel kernel)
{
    if (scl_profile()->webcl)
        return true;
    /* SPIR-V need not say what its arguments are called. */
    if (scl_liberties_include(SCL_LIBERTY_ARGUMENT_INFO) && kernel->program->input != SCL_PROGRAM_FROM_IL) {
        if (!(kernel->info->module->binary.flags & SCL_PROGRAM_ARGUMENT_INFO))
            scl_application_warn(call->name, "%s need not answer, since the build had no -cl-kernel-arg-info",
                                 call->name);
        return true;
    }
    return scl_validate_version(call, 120) &&
           (kernel->info->module->binary.flags & SCL_PROGRAM_ARGUMENT_INFO ||
            scl_refuse(call, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the build needs -cl-kernel-arg-info"));
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t capacity_bytes, void *value,
                          size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_kernel(&call, kernel) || !check_described(&call, kernel) ||
        !scl_validate_argument_index(&call, kernel, index))
        return call.status;
    const struct scl_parameter *parameter = &kernel->info->parameters[index];

    switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return SCL_REPLY(&reply, cl_kernel_arg_address_qualifier, address_qualifier(&parameter->traits));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return SCL_REPLY(&reply, cl_kernel_arg_access_qualifier, access_qualifier(&parameter->traits));
    case CL_KERNEL_ARG_TYPE_NAME:
        return scl_reply_string(&reply, parameter->type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return SCL_REPLY(&reply, cl_kernel_arg_type_qualifier, type_qualifier(&parameter->traits));
    case CL_KERNEL_ARG_NAME:
        return scl_reply_string(&reply, parameter->name);
    default:
        return scl_reply_unknown(&reply, query);
    }
}

const struct scl_kernel_info *scl_validate_kernel_device(struct scl_call *call, cl_kernel kernel, cl_device_id device)
{
    if (!device && kernel->program->device_count == 1)
        return kernel->info;
    if (!scl_validate_program_device(call, kernel->program, device))
        return NULL;
    const struct scl_kernel_info *info = scl_kernel_built_for(kernel, device);
    if (!info)
        scl_refuse(call, CL_INVALID_DEVICE, "the kernel's program was not built for the device");
    return info;
}

static size_t preferred_multiple(const struct scl_kernel_info *info)
{
    size_t lanes =
        scl_profile()->warp_size ? info->sub_group_size : scl_machine()->processor.vector_bytes / sizeof(float);
    return lanes < info->largest_group ? lanes : info->largest_group;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                                size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    const struct scl_kernel_info *info =
        scl_validate_kernel(&call, kernel) ? scl_validate_kernel_device(&call, kernel, device) : NULL;
    if (!info)
        return call.status;
    const uint64_t *required = info->traits.required_size;

    switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return SCL_REPLY(&reply, size_t, info->largest_group);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return scl_reply_bytes(&reply, (size_t[]){required[0], required[1], required[2]}, sizeof(size_t[3]));
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return SCL_REPLY(&reply, cl_ulong, scl_kernel_local_bytes(kernel, info));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return SCL_REPLY(&reply, size_t, preferred_multiple(info));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return SCL_REPLY(&reply, cl_ulong, info->traits.private_bytes);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        scl_refuse(&call, CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is only for built-in kernels");
        return call.status;
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        /* Spills go to the stack, like other private memory. */
        return scl_profile()->has[SCL_HAS_cl_intel_required_subgroup_size] ? SCL_REPLY(&reply, cl_ulong, 0)
                                                                           : scl_reply_unknown(&reply, query);
    default:
        return scl_reply_unknown(&reply, query);
    }
}
