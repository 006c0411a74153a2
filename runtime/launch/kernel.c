/* A kernel object: a kernel function and the arguments that have been set. */
#include "runtime/launch/kernel.h"

#include "runtime/schedule/queue.h"

/* The arguments and the block are one allocation. */
static size_t state_bytes(const struct scl_kernel_info *info)
{
    return info->traits.parameter_count * sizeof(struct scl_argument) + info->block_bytes;
}

static void destroy(struct scl_object *object)
{
    cl_kernel kernel = (cl_kernel)object;
    free(kernel->arguments);
    pthread_mutex_lock(&kernel->program->lock);
    kernel->program->kernel_count--;
    pthread_mutex_unlock(&kernel->program->lock);
    scl_object_drop(&kernel->program->object);
}

cl_kernel scl_kernel_create(cl_program program, struct scl_kernel_info *info)
{
    struct scl_argument *arguments = calloc(1, state_bytes(info) + 1);
    cl_kernel kernel = arguments ? scl_object_create(SCL_KIND_KERNEL, sizeof *kernel, destroy) : NULL;
    if (!kernel) {
        free(arguments);
        return NULL;
    }
    scl_object_hold(&program->object);
    program->kernel_count++;
    kernel->program = program;
    kernel->info = info;
    kernel->arguments = arguments;
    kernel->block = (char *)(arguments + info->traits.parameter_count);
    kernel->unset_count = info->traits.parameter_count;
    return kernel;
}

cl_kernel scl_kernel_clone(cl_kernel original)
{
    pthread_mutex_lock(&original->program->lock);
    cl_kernel kernel = scl_kernel_create(original->program, original->info);
    pthread_mutex_unlock(&original->program->lock);
    if (kernel) {
        memcpy(kernel->arguments, original->arguments, state_bytes(original->info));
        kernel->unset_count = original->unset_count;
        kernel->has_execution_info = original->has_execution_info;
    }
    return kernel;
}

struct scl_kernel_info *scl_kernel_built_for(cl_kernel kernel, cl_device_id device)
{
    for (; device; device = device->parent) {
        const struct scl_device_build *device_build = scl_program_device_build(kernel->program, device);
        const struct scl_module *module = device_build ? scl_device_build_executable(device_build) : NULL;
        if (module == kernel->info->module)
            return kernel->info;
        if (module)
            return scl_module_find(module, kernel->info->name);
    }
    return NULL;
}

static struct scl_argument *mark_set(cl_kernel kernel, cl_uint index)
{
    struct scl_argument *argument = &kernel->arguments[index];
    kernel->unset_count -= !argument->is_set;
    argument->is_set = true;
    return argument;
}

void scl_kernel_set_value(cl_kernel kernel, cl_uint index, const void *value)
{
    const struct scl_parameter *parameter = &kernel->info->parameters[index];
    memcpy(kernel->block + parameter->offset, value, parameter->traits.bytes);
    mark_set(kernel, index);
}

void scl_kernel_set_queue(cl_kernel kernel, cl_uint index, cl_command_queue queue)
{
    scl_kernel_set_value(kernel, index, (const void *)&queue);
    kernel->arguments[index].queue = queue;
    kernel->arguments[index].serial = queue->object.serial;
}

void scl_kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory)
{
    uint64_t address = !memory                       ? 0
                       : scl_memory_is_image(memory) ? (uintptr_t)scl_memory_view(memory)
                                                     : (uintptr_t)memory->data;
    scl_kernel_set_value(kernel, index, &address);
    kernel->arguments[index].is_address = false;
    kernel->arguments[index].memory = memory;
    kernel->arguments[index].serial = memory ? memory->object.serial : 0;
    kernel->arguments[index].memory_bytes = memory ? memory->bytes : 0;
}

void scl_kernel_set_address(cl_kernel kernel, cl_uint index, uint64_t address)
{
    scl_kernel_set_value(kernel, index, &address);
    kernel->arguments[index] = (struct scl_argument){.is_set = true, .is_address = address != 0};
}

void scl_kernel_set_local(cl_kernel kernel, cl_uint index, size_t bytes)
{
    mark_set(kernel, index)->local_bytes = bytes;
}

uint64_t scl_kernel_local_bytes(cl_kernel kernel, const struct scl_kernel_info *info)
{
    uint64_t bytes = info->traits.local_bytes;
    for (uint32_t i = 0; i < info->traits.parameter_count; i++)
        if (__builtin_add_overflow(bytes, kernel->arguments[i].local_bytes, &bytes))
            return UINT64_MAX;
    return bytes;
}
