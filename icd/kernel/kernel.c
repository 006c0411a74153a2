/* The entry points that create, retain and release kernels. */
#include "icd/kernel/kernel.h"

#include "runtime/check/application/handles.h"

bool scl_validate_kernel(struct scl_call *call, cl_kernel kernel)
{
    return scl_validate_handle(call, "kernel", kernel, SCL_KIND_KERNEL) &&
           scl_validate_same_context(call, "kernel", kernel->program->context);
}

/* Whether every executable of the program has the kernel, with the same parameters. Hold the program's lock. */
static bool is_defined_alike(cl_program program, const struct scl_kernel_info *info)
{
    for (cl_uint i = 0; i < program->device_count; i++) {
        const struct scl_module *module = scl_device_build_executable(&program->device_builds[i]);
        if (!module || module == info->module)
            continue;
        const struct scl_kernel_info *other = scl_module_find(module, info->name);
        if (!other || !scl_kernel_info_matches(info, other))
            return false;
    }
    return true;
}

static bool check_built(struct scl_call *call, bool is_built)
{
    return is_built || scl_refuse(call, CL_INVALID_PROGRAM_EXECUTABLE, "the program has no built executable");
}

/* Here and below, a build that is running is waited for: many applications give clBuildProgram a callback, and yet go
 * straight on, because on most drivers it has finished by then. */
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_program(&call, "program", program) || !scl_validate_pointer(&call, "kernel_name", name))
        return scl_return(&call, NULL, status_out);

    scl_program_lock_idle(program);
    const struct scl_module *module = scl_program_executable(program);
    struct scl_kernel_info *info = module ? scl_module_find(module, name) : NULL;
    bool is_alike = info && is_defined_alike(program, info);
    cl_kernel kernel = is_alike ? scl_kernel_create(program, info) : NULL;
    pthread_mutex_unlock(&program->lock);

    if (check_built(&call, module != NULL) && !is_alike)
        scl_refuse(&call, info ? CL_INVALID_KERNEL_DEFINITION : CL_INVALID_KERNEL_NAME,
                   info ? "kernel '%.200s' differs between the program's devices"
                        : "the program has no kernel named '%.200s'",
                   name);
    return scl_return(&call, kernel, status_out);
}

/* Counts the kernels that can be created, and creates them while there is room. Hold the program's lock. */
static cl_uint create_kernels(cl_program program, const struct scl_module *module, cl_kernel *kernels, cl_uint capacity)
{
    cl_uint count = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        if (!is_defined_alike(program, &module->kernels[i]))
            continue;
        if (count < capacity)
            kernels[count] = scl_kernel_create(program, &module->kernels[i]);
        count++;
    }
    return count;
}

/* If memory ran out for one kernel, releases the others. */
static bool check_all_created(struct scl_call *call, cl_kernel *kernels, cl_uint count)
{
    bool complete = true;
    for (cl_uint i = 0; i < count; i++)
        complete &= kernels[i] != NULL;
    for (cl_uint i = 0; i < count && !complete; i++)
        if (kernels[i])
            scl_object_release(&kernels[i]->object);
    return complete || scl_validate_allocated(call, NULL);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_program(&call, "program", program))
        return call.status;

    scl_program_lock_idle(program);
    const struct scl_module *module = scl_program_executable(program);
    cl_uint count = module ? create_kernels(program, module, NULL, 0) : 0;
    if (module && kernels && count <= capacity)
        create_kernels(program, module, kernels, capacity);
    pthread_mutex_unlock(&program->lock);

    if (!check_built(&call, module != NULL))
        return call.status;
    if (kernels && count > capacity)
        scl_refuse(&call, CL_INVALID_VALUE, "num_kernels is %u, but the program has %u", capacity, count);
    else if ((!kernels || check_all_created(&call, kernels, count)) && count_out)
        *count_out = count;
    for (cl_uint i = 0; kernels && call.status == CL_SUCCESS && i < count; i++)
        scl_handles_create(kernels[i], call.name);
    return call.status;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_kernel(&call, original) || !scl_validate_version(&call, 210))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_kernel_clone(original), status_out);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_kernel(&call, kernel))
        scl_object_retain(&kernel->object);
    return call.status;
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_kernel(&call, kernel) ? scl_release(&call, &kernel->object) : call.status;
}
