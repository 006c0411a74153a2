/* The entry points that launch kernels. */
#include "icd/kernel/launch.h"

#include "icd/base/submit.h"
#include "icd/kernel/kernel.h"
#include "runtime/base/settings.h"
#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"
#include "runtime/launch/local_size.h"
#include "runtime/schedule/queue.h"

#include <inttypes.h>
#include <stdio.h>

static bool read_global_range(struct scl_call *call, const struct scl_ndrange *request, struct scl_launch *range)
{
    if (request->dimensions < 1 || request->dimensions > 3)
        return scl_refuse(call, CL_INVALID_WORK_DIMENSION, "work_dim (%u) must be 1, 2 or 3", request->dimensions);
    *range = (struct scl_launch){.global_size = {1, 1, 1}, .dimensions = request->dimensions};
    uint64_t items = 1;
    bool too_many = false, is_empty = false;
    for (cl_uint i = 0; i < request->dimensions; i++) {
        size_t size = request->global ? request->global[i] : 0, offset = request->offset ? request->offset[i] : 0;
        if (offset > SIZE_MAX - size)
            return scl_refuse(call, CL_INVALID_GLOBAL_OFFSET,
                              "global_work_offset[%u] (%zu) plus the size (%zu) exceeds a size_t", i, offset, size);
        range->global_size[i] = size;
        range->global_offset[i] = offset;
        too_many |= __builtin_mul_overflow(items, size, &items);
        is_empty |= size == 0;
    }
    if (is_empty)
        return scl_profile()->version >= 210 ||
               scl_refuse(call, CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or holds a 0");
    return !too_many || scl_refuse(call, CL_INVALID_GLOBAL_WORK_SIZE, "the range has 2^64 work-items or more");
}

static bool check_local_size(struct scl_call *call, const struct scl_kernel_info *info, const struct scl_launch *range)
{
    const uint64_t *local = range->local_size, *required = info->traits.required_size;
    uint64_t limit = scl_profile()->limits.work_group;
    if (required[0] && memcmp(local, required, sizeof range->local_size) != 0)
        return scl_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                          "kernel %s requires groups of %" PRIu64 " x %" PRIu64 " x %" PRIu64, info->name, required[0],
                          required[1], required[2]);
    for (int i = 0; i < 3; i++)
        if (local[i] > limit)
            return scl_refuse(call, CL_INVALID_WORK_ITEM_SIZE, "local_work_size[%d] (%" PRIu64 ") exceeds %" PRIu64, i,
                              local[i], limit);
    uint64_t items = local[0] * local[1] * local[2];
    if (items == 0 || items > info->largest_group)
        return scl_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                          "a group has %" PRIu64 " work-items, but kernel %s takes 1 to %zu", items, info->name,
                          info->largest_group);
    uint64_t count = info->traits.required_sub_group_count;
    if (count && (items - 1) / info->sub_group_size + 1 != count)
        return scl_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                          "a group has %" PRIu64 " work-items, but kernel %s requires %" PRIu64 " sub-groups of %u",
                          items, info->name, count, info->sub_group_size);
    bool must_divide = !scl_profile()->non_uniform_groups || info->traits.flags & SCL_KERNEL_UNIFORM_GROUPS;
    for (int i = 0; i < 3 && must_divide; i++)
        if (local[i] > 1 && range->global_size[i] % local[i])
            return scl_refuse(call, CL_INVALID_WORK_GROUP_SIZE,
                              "local_work_size[%d] (%" PRIu64 ") does not divide the global size (%" PRIu64 ")", i,
                              local[i], range->global_size[i]);
    return true;
}

/* Leaves zeros when the size is the driver's to choose. */
static bool read_local_size(struct scl_call *call, const struct scl_ndrange *request,
                            const struct scl_kernel_info *info, struct scl_launch *range)
{
    const uint64_t row[3] = {info->traits.required_sub_group_count * info->sub_group_size, 1, 1};
    const uint64_t *required = info->traits.required_size[0] ? info->traits.required_size : row;
    if (!request->local && !required[0])
        return true;
    for (cl_uint i = 0; i < 3; i++)
        range->local_size[i] = !request->local ? required[i] : i < request->dimensions ? request->local[i] : 1;
    return check_local_size(call, info, range);
}

static bool check_arguments(struct scl_call *call, cl_kernel kernel, const struct scl_kernel_info *info)
{
    for (cl_uint i = 0; kernel->unset_count; i++)
        if (!kernel->arguments[i].is_set)
            return scl_refuse(call, CL_INVALID_KERNEL_ARGS, "argument %u (%s) of kernel %s has not been set", i,
                              info->parameters[i].name, info->name);
    if (info->exceeded_limit)
        return scl_refuse(call, CL_OUT_OF_RESOURCES, "the arguments of kernel %s exceed %s", info->name,
                          info->exceeded_limit);
    uint64_t local_bytes = scl_kernel_local_bytes(kernel, info), limit = scl_profile()->limits.local_bytes;
    return local_bytes <= limit ||
           scl_refuse(call, CL_OUT_OF_RESOURCES,
                      "kernel %s needs %" PRIu64 " bytes of local memory, but the device has %" PRIu64, info->name,
                      local_bytes, limit);
}

/* A CPU has no such limit of its own, so it is only enforced for those who ask to test against another device's. */
static bool check_constant_sizes(struct scl_call *call, cl_kernel kernel, const struct scl_kernel_info *info)
{
    if (!scl_profile()->is_strict && !scl_application_is_watched)
        return true;
    uint64_t limit = scl_profile()->limits.constant_bytes;
    for (cl_uint i = 0; i < info->traits.parameter_count; i++) {
        if (info->parameters[i].traits.kind != SCL_PARAMETER_CONSTANT || kernel->arguments[i].memory_bytes <= limit)
            continue;
        char excess[400];
        snprintf(excess, sizeof excess,
                 "constant argument %s of kernel %s has %zu bytes, but the device takes %" PRIu64,
                 info->parameters[i].name, info->name, kernel->arguments[i].memory_bytes, limit);
        if (scl_profile()->is_strict)
            return scl_refuse(call, CL_OUT_OF_RESOURCES, "%s", excess);
        scl_application_warn(call->name, "%s", excess);
    }
    return true;
}

struct scl_kernel_info *scl_launch_read_range(struct scl_call *call, cl_kernel kernel, cl_device_id device,
                                              const struct scl_ndrange *request, struct scl_launch *range)
{
    struct scl_kernel_info *info = scl_kernel_built_for(kernel, device);
    if (!info) {
        scl_refuse(call, CL_INVALID_PROGRAM_EXECUTABLE, "the kernel's program was not built for the queue's device");
        return NULL;
    }
    return read_global_range(call, request, range) && read_local_size(call, request, info, range) ? info : NULL;
}

struct scl_command *scl_launch_create_or_refuse(struct scl_call *call, cl_kernel kernel, struct scl_kernel_info *info,
                                                cl_device_id device, const struct scl_launch *range)
{
    if (!check_arguments(call, kernel, info) || !check_constant_sizes(call, kernel, info))
        return NULL;
    const struct scl_parameter *released = NULL;
    struct scl_command *launch = scl_launch_create(kernel, info, device, range, &released);
    if (released)
        scl_refuse(call, CL_INVALID_KERNEL_ARGS, "the memory object in argument %s of kernel %s has been released",
                   released->name, info->name);
    else
        scl_validate_allocated(call, launch);
    return launch;
}

static cl_int enqueue(struct scl_call *call, cl_command_queue queue, cl_kernel kernel, cl_command_type type,
                      const struct scl_ndrange *request, cl_uint wait_count, const cl_event *wait_list,
                      cl_event *event_out)
{
    if (!scl_validate_queue(call, queue) || !scl_validate_kernel(call, kernel))
        return call->status;
    struct scl_launch range = {0};
    struct scl_kernel_info *info = scl_launch_read_range(call, kernel, queue->device, request, &range);
    if (!info || !scl_validate_wait_list(call, wait_count, wait_list))
        return call->status;
    scl_handles_use_arguments(kernel, call->name);
    struct scl_command *launch = scl_launch_create_or_refuse(call, kernel, info, queue->device, &range);
    return scl_submit(call, queue, type, launch, wait_count, wait_list, event_out);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event_out)
{
    return enqueue(&(struct scl_call){.name = __func__}, queue, kernel, CL_COMMAND_NDRANGE_KERNEL,
                   &(struct scl_ndrange){dimensions, offset, global, local}, wait_count, wait_list, event_out);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *wait_list,
                     cl_event *event_out)
{
    static const size_t one = 1;
    return enqueue(&(struct scl_call){.name = __func__}, queue, kernel, CL_COMMAND_TASK,
                   &(struct scl_ndrange){1, NULL, &one, &one}, wait_count, wait_list, event_out);
}

static cl_int suggest(struct scl_call *call, cl_command_queue queue, cl_kernel kernel,
                      const struct scl_ndrange *request, size_t *local_out)
{
    if (!scl_validate_queue(call, queue) || !scl_validate_kernel(call, kernel))
        return call->status;
    struct scl_launch range = {0};
    const struct scl_kernel_info *info = scl_launch_read_range(call, kernel, queue->device, request, &range);
    if (!info || !check_arguments(call, kernel, info) ||
        !scl_validate_pointer(call, "suggested_local_work_size", local_out))
        return call->status;
    if (!range.global_size[0] || !range.global_size[1] || !range.global_size[2]) {
        scl_refuse(call, CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or holds a 0");
        return call->status;
    }
    scl_local_size_suggest(&range, info, queue->device->compute_units);
    for (cl_uint i = 0; i < request->dimensions; i++)
        local_out[i] = range.local_size[i];
    return CL_SUCCESS;
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global, size_t *local_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_version(&call, 310))
        return call.status;
    return suggest(&call, queue, kernel, &(struct scl_ndrange){dimensions, offset, global, NULL}, local_out);
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t *offset, const size_t *global, size_t *local_out)
{
    return suggest(&(struct scl_call){.name = __func__}, queue, kernel,
                   &(struct scl_ndrange){dimensions, offset, global, NULL}, local_out);
}
