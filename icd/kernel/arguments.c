/* The entry points that set a kernel's arguments. */
#include "icd/kernel/kernel.h"
#include "runtime/memory/sampler.h"
#include "runtime/schedule/queue.h"

/* One call of clSetKernelArg. The value may have any alignment. */
struct setting {
    struct scl_call *call;
    cl_kernel kernel;
    cl_uint index;
    const struct scl_parameter *parameter;
    size_t size;
    const void *value;
};

bool scl_validate_argument_index(struct scl_call *call, cl_kernel kernel, cl_uint index)
{
    const struct scl_kernel_info *info = kernel->info;
    return index < info->traits.parameter_count ||
           scl_refuse(call, CL_INVALID_ARG_INDEX, "arg_index is %u, but kernel %s has %u arguments", index, info->name,
                      info->traits.parameter_count);
}

static bool refuse(const struct setting *setting, cl_int status, const char *problem)
{
    return scl_refuse(setting->call, status, "argument %u (%s %s) of kernel %s %s", setting->index,
                      setting->parameter->type, setting->parameter->name, setting->kernel->info->name, problem);
}

static bool check_size(const struct setting *setting, size_t expected)
{
    return setting->size == expected ||
           scl_refuse(setting->call, CL_INVALID_ARG_SIZE, "argument %u (%s %s) of kernel %s takes %zu bytes, not %zu",
                      setting->index, setting->parameter->type, setting->parameter->name, setting->kernel->info->name,
                      expected, setting->size);
}

static void *handle_of(const struct setting *setting)
{
    void *handle = NULL;
    if (setting->value)
        memcpy(&handle, setting->value, sizeof handle);
    return handle;
}

static void set_value(const struct setting *setting)
{
    if (!setting->value)
        refuse(setting, CL_INVALID_ARG_VALUE, "needs a value, but arg_value is NULL");
    else if (check_size(setting, setting->parameter->traits.bytes))
        scl_kernel_set_value(setting->kernel, setting->index, setting->value);
}

static void set_buffer(const struct setting *setting)
{
    if (!check_size(setting, sizeof(cl_mem)))
        return;
    cl_mem buffer = handle_of(setting);
    if (buffer && !scl_validate_buffer(setting->call, setting->parameter->name, buffer))
        return;
    const struct scl_parameter_traits *traits = &setting->parameter->traits;
    if (buffer && buffer->flags & CL_MEM_IMMUTABLE_EXT && traits->kind == SCL_PARAMETER_GLOBAL &&
        !(traits->qualifiers & SCL_QUALIFIER_CONST))
        refuse(setting, CL_INVALID_ARG_VALUE, "is neither const nor constant, but the buffer is immutable");
    else
        scl_kernel_set_memory(setting->kernel, setting->index, buffer);
}

static void set_local(const struct setting *setting)
{
    if (setting->value)
        refuse(setting, CL_INVALID_ARG_VALUE, "is local memory, so arg_value must be NULL");
    else if (setting->size == 0 && scl_profile()->version < 310)
        refuse(setting, CL_INVALID_ARG_SIZE, "is local memory, whose size cannot be 0 before OpenCL 3.1");
    else
        scl_kernel_set_local(setting->kernel, setting->index, setting->size);
}

static cl_mem_object_type image_type_of(const char *type)
{
    if (strstr(type, "image1d"))
        return strstr(type, "array")    ? CL_MEM_OBJECT_IMAGE1D_ARRAY
               : strstr(type, "buffer") ? CL_MEM_OBJECT_IMAGE1D_BUFFER
                                        : CL_MEM_OBJECT_IMAGE1D;
    if (strstr(type, "image2d"))
        return strstr(type, "array") ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    return CL_MEM_OBJECT_IMAGE3D;
}

static void set_image(const struct setting *setting)
{
    if (!check_size(setting, sizeof(cl_mem)))
        return;
    cl_mem image = handle_of(setting);
    if (!scl_validate_image(setting->call, setting->parameter->name, image))
        return;
    uint32_t access = setting->parameter->traits.qualifiers;
    if (image->type != image_type_of(setting->parameter->base_type))
        refuse(setting, CL_INVALID_MEM_OBJECT, "was given another kind of image");
    else if ((access & SCL_QUALIFIER_READ) && (image->flags & CL_MEM_WRITE_ONLY))
        refuse(setting, CL_INVALID_ARG_VALUE, "is read, but the image is CL_MEM_WRITE_ONLY");
    else if ((access & SCL_QUALIFIER_WRITE) && (image->flags & (CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT)))
        refuse(setting, CL_INVALID_ARG_VALUE, "is written, but the image is CL_MEM_READ_ONLY or immutable");
    else
        scl_kernel_set_memory(setting->kernel, setting->index, image);
}

static void set_pipe(const struct setting *setting)
{
    if (check_size(setting, sizeof(cl_mem)) &&
        scl_validate_pipe(setting->call, setting->parameter->name, handle_of(setting)))
        scl_kernel_set_memory(setting->kernel, setting->index, handle_of(setting));
}

static void set_queue(const struct setting *setting)
{
    if (!check_size(setting, sizeof(cl_command_queue)))
        return;
    cl_command_queue queue = handle_of(setting);
    if (scl_object_is(queue, SCL_KIND_QUEUE) && queue->mode & CL_QUEUE_ON_DEVICE &&
        queue->context == setting->call->context)
        scl_kernel_set_queue(setting->kernel, setting->index, queue);
    else
        refuse(setting, CL_INVALID_DEVICE_QUEUE, "needs a queue on the device, of the kernel's context");
}

static void set_sampler(const struct setting *setting)
{
    if (!check_size(setting, sizeof(cl_sampler)))
        return;
    cl_sampler sampler = handle_of(setting);
    if (scl_validate_sampler(setting->call, sampler))
        scl_kernel_set_value(setting->kernel, setting->index, &sampler->bits);
}

bool scl_argument_set(struct scl_call *call, cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    static void (*const setters[])(const struct setting *) = {
        [SCL_PARAMETER_VALUE] = set_value, [SCL_PARAMETER_GLOBAL] = set_buffer, [SCL_PARAMETER_CONSTANT] = set_buffer,
        [SCL_PARAMETER_LOCAL] = set_local, [SCL_PARAMETER_IMAGE] = set_image,   [SCL_PARAMETER_SAMPLER] = set_sampler,
        [SCL_PARAMETER_PIPE] = set_pipe,   [SCL_PARAMETER_QUEUE] = set_queue,
    };
    if (!scl_validate_argument_index(call, kernel, index))
        return false;
    const struct scl_parameter *parameter = &kernel->info->parameters[index];
    setters[parameter->traits.kind](&(struct setting){call, kernel, index, parameter, size, value});
    return call->status == CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_kernel(&call, kernel))
        scl_argument_set(&call, kernel, index, size, value);
    return call.status;
}
