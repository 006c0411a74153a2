/* The queries about a kernel's sub-groups. */
#include "icd/base/reply.h"
#include "icd/kernel/kernel.h"

/* The input that some queries take: sizes, which may have any alignment. */
struct input {
    size_t bytes;
    const void *value;
};

/* Multiplies the input's sizes, of which there may be `most`. Saturates. */
static bool read_product(struct scl_call *call, struct input input, size_t most, size_t *product)
{
    size_t sizes[3], count = input.bytes / sizeof(size_t);
    if (!input.value || input.bytes % sizeof(size_t) || count == 0 || count > most)
        return scl_refuse(call, CL_INVALID_VALUE,
                          "input_value is NULL, or input_value_size (%zu) is not that of 1 to %zu size_t", input.bytes,
                          most);
    memcpy(sizes, input.value, input.bytes);
    *product = 1;
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(*product, sizes[i], product))
            *product = SIZE_MAX;
    return true;
}

static size_t count_sub_groups(const struct scl_kernel_info *info, size_t items)
{
    return items / info->sub_group_size + (items % info->sub_group_size != 0);
}

/* The answer has as many dimensions as there is room for. */
static cl_int reply_local_size(struct scl_reply *reply, const struct scl_kernel_info *info, size_t count)
{
    const uint64_t *required = info->traits.required_size;
    size_t sizes[3] = {0}, dimensions = reply->capacity_bytes / sizeof(size_t);
    if (required[0] && count * info->sub_group_size == required[0] * required[1] * required[2])
        memcpy(sizes, required, sizeof sizes);
    else if (!required[0] && count > 0 && count <= info->largest_group / info->sub_group_size)
        memcpy(sizes, (size_t[]){count * info->sub_group_size, 1, 1}, sizeof sizes);
    if ((dimensions == 1 && sizes[1] > 1) || (dimensions > 0 && dimensions < 3 && sizes[2] > 1))
        memset(sizes, 0, sizeof sizes);
    return scl_reply_bytes(reply, sizes, (dimensions == 0 ? 1 : dimensions < 3 ? dimensions : 3) * sizeof(size_t));
}

static cl_int answer(struct scl_reply *reply, cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info query,
                     struct input input)
{
    struct scl_call *call = reply->call;
    const struct scl_kernel_info *info =
        scl_validate_kernel(call, kernel) ? scl_validate_kernel_device(call, kernel, device) : NULL;
    if (!info)
        return call->status;
    if (!scl_profile()->has[SCL_HAS___opencl_c_subgroups]) {
        scl_refuse(call, CL_INVALID_OPERATION, "the device has no sub-groups");
        return call->status;
    }
    size_t number = 0;
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return read_product(call, input, 3, &number) ? SCL_REPLY(reply, size_t, info->sub_group_size) : call->status;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return read_product(call, input, 3, &number) ? SCL_REPLY(reply, size_t, count_sub_groups(info, number))
                                                     : call->status;
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return read_product(call, input, 1, &number) ? reply_local_size(reply, info, number) : call->status;
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return SCL_REPLY(reply, size_t, count_sub_groups(info, info->largest_group));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return SCL_REPLY(reply, size_t, info->traits.required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return SCL_REPLY(reply, size_t, info->traits.required_sub_group_size);
    default:
        return scl_reply_unknown(reply, query);
    }
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info query,
                               size_t input_bytes, const void *input, size_t capacity_bytes, void *value,
                               size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_kernel(&call, kernel) || !scl_validate_version(&call, 210))
        return call.status;
    return answer(&(struct scl_reply){&call, capacity_bytes, value, bytes_out}, kernel, device, query,
                  (struct input){input_bytes, input});
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info query,
                                  size_t input_bytes, const void *input, size_t capacity_bytes, void *value,
                                  size_t *bytes_out)
{
    return answer(&(struct scl_reply){&(struct scl_call){.name = __func__}, capacity_bytes, value, bytes_out}, kernel,
                  device, query, (struct input){input_bytes, input});
}
