/* The small extensions of the API, and what OpenCL 3.1 changes. */
#include "tests/api/support.h"

TEST(every_extension_function_can_be_found, "SOFTCL_EXTENSIONS=all")
{
#define SCL_EXTENSION_ENTRY(extension, name, function) extension_function(#name);
#include "icd/base/extensions.def"
}

TEST(devices_have_different_uuids, "SOFTCL_DEVICES=2")
{
    cl_device_id devices[2];
    cl_uchar uuids[2][CL_UUID_SIZE_KHR];
    assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    for (int i = 0; i < 2; i++)
        assert_ok(clGetDeviceInfo(devices[i], CL_DEVICE_UUID_KHR, sizeof uuids[i], uuids[i], NULL));
    assert_memory_not_equal(uuids[0], uuids[1], CL_UUID_SIZE_KHR);
}

TEST(extensions_bring_later_calls_to_1_2, "SOFTCL_PROFILE=1.2")
{
    assert_int_equal(NUMBER(clGetDeviceInfo, device, CL_DEVICE_NUMERIC_VERSION_KHR), CL_MAKE_VERSION(1, 2, 0));
    const cl_queue_properties_khr properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue = EXTENSION(clCreateCommandQueueWithPropertiesKHR)(context, device, properties, NULL);
    assert_int_equal(NUMBER(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
}

TEST(a_queue_takes_one_level_for_each_hint)
{
    cl_queue_properties hints[] = {CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, CL_QUEUE_THROTTLE_KHR,
                                   CL_QUEUE_THROTTLE_HIGH_KHR, 0};
    assert_non_null(clCreateCommandQueueWithProperties(context, device, hints, NULL));
    hints[3] |= CL_QUEUE_THROTTLE_LOW_KHR;
    assert_refused(CL_INVALID_VALUE, "high, medium or low",
                   NOT_MADE(clCreateCommandQueueWithProperties(context, device, hints, &status)));
}

TEST(a_context_can_have_local_and_private_memory_start_as_zeros, "SOFTCL_THREADS=1")
{
    const cl_context_properties zeroed[] = {
        CL_CONTEXT_MEMORY_INITIALIZE_KHR,
        CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR | CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR, 0};
    context = clCreateContext(zeroed, 1, &device, NULL, NULL, NULL);
    queue = make_queue(0);
    cl_program program = make_program("kernel void k(global int *p) {"
                                      "    volatile local int shared[4];"
                                      "    volatile int own[4];"
                                      "    int i = *p;"
                                      "    *p = (shared[i] += 40) + (own[i] += 2);"
                                      "}");
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    for (int i = 0; i < 4; i++)
        assert_int_equal(result_of(program, "k"), 42);
}

/* Loaders from before OpenCL 3.1 do not export it. */
static cl_int suggest_in_core(cl_kernel kernel, const size_t *global, size_t *local)
{
    const cl_icd_dispatch *table = *(const cl_icd_dispatch **)platform;
    __typeof__(clGetKernelSuggestedLocalWorkSize) *function;
    memcpy((void *)&function, (const char *)&table->clSetContextDestructorCallback + sizeof(void *), sizeof function);
    return function(queue, kernel, 1, NULL, global, local);
}

static const char *const with_local = "kernel void k(global int *p, local int *l) { *p = get_local_size(0); }";

TEST(opencl_3_1_has_its_language_its_call_and_empty_local_arguments)
{
    cl_program program = make_program("kernel void k(global int *p) { *p = __OPENCL_C_VERSION__ + 1000 * "
                                      "CL_VERSION_3_1 + sub_group_rotate(bit_reverse(*p), 0); }");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CL3.1 -Werror", NULL, NULL));
    assert_int_equal(result_of(program, "k"), 310310);

    cl_kernel kernel = make_kernel(with_local);
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    size_t global = 96, local;
    assert_ok(clSetKernelArg(kernel, 1, 0, NULL));
    launch_on(kernel, buffer, global);
    assert_ok(suggest_in_core(kernel, &global, &local));
    assert_int_equal(local, *(int *)map_buffer(buffer, CL_MAP_READ, 0, sizeof(int)));
}

TEST(profile_3_0_keeps_the_older_rules, "SOFTCL_PROFILE=3.0")
{
    cl_kernel kernel = make_kernel(with_local);
    assert_refused(CL_INVALID_ARG_SIZE, "before OpenCL 3.1", clSetKernelArg(kernel, 1, 0, NULL));
    assert_refused(CL_INVALID_OPERATION, "needs OpenCL 3.1", suggest_in_core(kernel, &(size_t){1}, &(size_t){0}));
    assert_refused(CL_BUILD_PROGRAM_FAILURE, "OpenCL C 3.1",
                   clBuildProgram(make_program(""), 0, NULL, "-cl-std=CL3.1", NULL, NULL));
}

TEST(profile_2_0_has_its_language_and_no_later_call, "SOFTCL_PROFILE=2.0")
{
    cl_program program = make_program("int total = 5; kernel void k(global int *p) { int *any = p; *any = total; }");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    assert_int_equal(result_of(program, "k"), 5);
    assert_true(NUMBER(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES));
    assert_refused(CL_INVALID_VALUE, "needs OpenCL 3.0",
                   clGetDeviceInfo(device, CL_DEVICE_PIPE_SUPPORT, 0, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "needs OpenCL 2.1", NOT_MADE(clCloneKernel(make_kernel(with_local), &status)));
}

TEST(the_suggested_size_is_the_one_that_a_launch_gets)
{
    cl_kernel kernel = make_kernel(with_local);
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    size_t global = 6000, local;
    assert_refused(CL_INVALID_KERNEL_ARGS, "not been set",
                   EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue, kernel, 1, NULL, &global, &local));
    assert_ok(clSetKernelArg(kernel, 1, 4, NULL));
    launch_on(kernel, buffer, global);
    assert_ok(EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue, kernel, 1, NULL, &global, &local));
    assert_int_equal(local, *(int *)map_buffer(buffer, CL_MAP_READ, 0, sizeof(int)));
}
