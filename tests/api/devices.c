/* The devices, their parts, and the settings that change what they are. */
#include "tests/api/support.h"

#include <stdalign.h>

#define LIMIT(query) NUMBER(clGetDeviceInfo, device, query)

static const char *text_of(cl_device_info query)
{
    static char text[4096];
    assert_ok(clGetDeviceInfo(device, query, sizeof text, text, NULL));
    return text;
}

TEST(the_default_device_is_a_cpu_with_generous_limits)
{
    assert_string_equal(startup_log(), "");
    assert_int_equal(LIMIT(CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
    assert_int_equal(LIMIT(CL_DEVICE_MAX_WORK_GROUP_SIZE), 4096);
    assert_int_equal(LIMIT(CL_DEVICE_LOCAL_MEM_SIZE), 256 << 10);
    assert_memory_equal(text_of(CL_DEVICE_VERSION), "OpenCL 3.1 ", 11);
    assert_string_equal(text_of(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), "v0000-01-01-00");
}

TEST(every_core_query_is_answered_and_writes_only_its_own_size)
{
    const cl_device_info ranges[][2] = {
        {CL_DEVICE_TYPE, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS},
        {CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_NUMERIC_VERSION},
        {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
        {CL_DEVICE_OPENCL_C_FEATURES, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED},
    };
    for (size_t i = 0; i < SCL_COUNT(ranges); i++) {
        for (cl_device_info query = ranges[i][0]; query <= ranges[i][1]; query++) {
            static char value[1 << 14];
            size_t bytes;
            memset(value, '#', sizeof value);
            assert_ok(clGetDeviceInfo(device, query, sizeof value, value, &bytes));
            assert_int_equal(value[bytes], '#');
        }
    }
}

TEST(settings_that_make_no_sense_get_a_line_each_and_the_default, "SOFTCL_THREADS=2x", "SOFTCL_DEVICE_TYPE=gp",
     "SOFTCL_PROFILE=gpu,fast", "SOFTCL_LIMITS=work_group=8,local_mem=1G")
{
    assert_non_null(strstr(startup_log(), "softcl: ignoring SOFTCL_THREADS=2x: expected 1..4096\n"));
    assert_non_null(strstr(startup_log(), "SOFTCL_DEVICE_TYPE=gp: expected cpu|gpu|accelerator|any\n"));
    assert_non_null(strstr(startup_log(), "SOFTCL_PROFILE=gpu,fast: expected 1.1|1.2|"));
    assert_non_null(strstr(startup_log(), "local_mem=1K..256K"));
    assert_int_equal(LIMIT(CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
    assert_int_equal(LIMIT(CL_DEVICE_MAX_WORK_GROUP_SIZE), 4096);
}

TEST(profile_1_1_refuses_what_came_later, "SOFTCL_PROFILE=1.1")
{
    assert_memory_equal(text_of(CL_DEVICE_VERSION), "OpenCL 1.1 ", 11);
    assert_memory_equal(text_of(CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 1.1 ", 13);
    cl_mem buffer = make_buffer(0, 4, NULL);
    assert_refused(CL_INVALID_OPERATION, "needs OpenCL 1.2",
                   clEnqueueFillBuffer(queue, buffer, "", 1, 0, 4, 0, NULL, NULL));
    assert_refused(CL_INVALID_VALUE, "unknown bits",
                   NOT_MADE(clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 4, NULL, &status)));
    assert_refused(CL_INVALID_VALUE, "needs OpenCL 1.2",
                   clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, 0, NULL, NULL));
    assert_refused(CL_INVALID_VALUE, "size is 0",
                   clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 0, &answer, 0, NULL, NULL));
}

TEST(profiles_combine, "SOFTCL_PROFILE=gpu,1.2")
{
    assert_int_equal(LIMIT(CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    assert_memory_equal(text_of(CL_DEVICE_VERSION), "OpenCL 1.2 ", 11);
    assert_refused(CL_INVALID_OPERATION, "needs OpenCL 2.0",
                   NOT_MADE(clCreateCommandQueueWithProperties(context, device, NULL, &status)));
}

TEST(profile_gpu_shows_a_forgotten_map_or_unmap, "SOFTCL_PROFILE=gpu")
{
    alignas(128) int number = 21;
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, sizeof number, &number);
    launch_on(make_kernel("kernel void k(global int *p) { *p *= 2; }"), buffer, 1);
    assert_int_equal(number, 21);
    assert_ptr_equal(map_buffer(buffer, CL_MAP_READ, 0, sizeof number), &number);
    assert_int_equal(number, 42);

    cl_mem own = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof number, &number);
    *(int *)map_buffer(own, CL_MAP_WRITE, 0, sizeof number) = 7;
    read_buffer(own, sizeof number, &number);
    assert_int_equal(number, 42);
}

TEST(profile_minimal_has_nothing_optional, "SOFTCL_PROFILE=minimal")
{
    assert_int_equal(LIMIT(CL_DEVICE_MAX_WORK_GROUP_SIZE), 64);
    assert_int_equal(LIMIT(CL_DEVICE_IMAGE_SUPPORT), CL_FALSE);
    assert_null(strstr(text_of(CL_DEVICE_EXTENSIONS), "fp64"));
    assert_refused(CL_INVALID_OPERATION, "no images",
                   NOT_MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 1, 1, 0, NULL, &status)));
    assert_refused(CL_INVALID_OPERATION, "no images",
                   NOT_MADE(clCreateSampler(context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status)));
    assert_refused(CL_INVALID_QUEUE_PROPERTIES, "exceed",
                   NOT_MADE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status)));
    assert_refused(CL_INVALID_OPERATION, "no native",
                   clEnqueueNativeKernel(queue, free, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "no host timer", clGetHostTimer(device, &answer));
    assert_refused(CL_BUILD_PROGRAM_FAILURE, "",
                   clBuildProgram(make_program("kernel void k(global double *p) {}"), 0, NULL, "", NULL, NULL));
}

TEST(single_limits_are_reported_and_enforced, "SOFTCL_PROFILE=gpu", "SOFTCL_LIMITS=local_mem=96K,global_mem=2M")
{
    assert_int_equal(LIMIT(CL_DEVICE_LOCAL_MEM_SIZE), 96 << 10);
    assert_int_equal(LIMIT(CL_DEVICE_MAX_MEM_ALLOC_SIZE), 2 << 20);
    cl_mem all = make_buffer(0, 2 << 20, NULL);
    assert_refused(CL_MEM_OBJECT_ALLOCATION_FAILURE, "what is left",
                   NOT_MADE(clCreateBuffer(context, 0, 1, NULL, &status)));
    assert_ok(clReleaseMemObject(all));
    make_buffer(0, 2 << 20, NULL);
}

TEST(a_profile_limits_each_variable, "SOFTCL_PROFILE=gpu")
{
    cl_program program = make_program("global char a[SIZE], b[SIZE]; kernel void k(void) { a[0] = b[0]; }");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0 -DSIZE=65536", NULL, NULL));
    assert_build_fails(program, "-cl-std=CL2.0 -DSIZE=65537", "takes 65537 bytes; the device's limit is 65536");
}

TEST(only_the_named_allocation_fails, "SOFTCL_FAIL_ALLOC=2")
{
    make_sub_buffer(make_buffer(0, 4, NULL), 0, 0, 4);
    assert_refused(CL_MEM_OBJECT_ALLOCATION_FAILURE, "SOFTCL_FAIL_ALLOC",
                   NOT_MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 1, 1, 0, NULL, &status)));
    make_buffer(0, 4, NULL);
}

/* Each device adds its own number to one buffer, after the one before. */
static void check_shared_context(cl_uint count, const cl_device_id *devices)
{
    context = clCreateContext(NULL, count, devices, NULL, NULL, NULL);
    assert_int_equal(NUMBER(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), count);
    cl_kernel kernel = make_kernel("kernel void k(global uint *p) { ++*p; }");
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), &(cl_uint){0});
    for (cl_uint i = 0; i < count; i++) {
        device = devices[i];
        queue = make_queue(0);
        assert_ok(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
        launch_on(kernel, buffer, 1);
    }
    cl_uint total;
    read_buffer(buffer, sizeof total, &total);
    assert_int_equal(total, count);
}

TEST(several_devices_of_another_type_share_a_context, "SOFTCL_DEVICES=3", "SOFTCL_DEVICE_TYPE=gpu")
{
    cl_device_id devices[4];
    cl_uint count;
    assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 4, devices, &count));
    assert_int_equal(count, 3);
    assert_int_equal(LIMIT(CL_DEVICE_MAX_WORK_GROUP_SIZE), 4096);
    check_shared_context(count, devices);
}

static cl_device_id parts[8];

/* `units` spells the parts' compute units, a digit each. */
static void assert_divides(cl_device_id whole, const cl_device_partition_property *scheme, const char *units)
{
    cl_uint count;
    assert_ok(clCreateSubDevices(whole, scheme, SCL_COUNT(parts), parts, &count));
    assert_int_equal(count, strlen(units));
    for (cl_uint i = 0; i < count; i++) {
        assert_int_equal(NUMBER(clGetDeviceInfo, parts[i], CL_DEVICE_MAX_COMPUTE_UNITS), units[i] - '0');
        assert_int_equal(NUMBER(clGetDeviceInfo, parts[i], CL_DEVICE_PARENT_DEVICE), (uintptr_t)whole);
    }
}

TEST(sub_devices_divide_the_units_and_share_a_context, "SOFTCL_THREADS=7")
{
    assert_divides(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 4, 1, 0, 0}, "41");
    assert_divides(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, "222");
    check_shared_context(3, parts);
}

TEST(a_sub_device_runs_what_was_built_for_its_parent, "SOFTCL_THREADS=2")
{
    assert_divides(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, "11");
    context = clCreateContext(NULL, 2, (cl_device_id[]){parts[0], device}, NULL, NULL, NULL);
    cl_program program = make_program("kernel void k(global int *p) { *p = 42; }");
    assert_ok(clBuildProgram(program, 1, &device, "", NULL, NULL));
    device = parts[0];
    queue = make_queue(0);
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    launch_on(clCreateKernel(program, "k", NULL), buffer, 1);
    assert_int_equal(*(int *)map_buffer(buffer, CL_MAP_READ, 0, sizeof(int)), 42);
}

TEST(affinity_domains_follow_the_topology, "SOFTCL_THREADS=8", "HWLOC_SYNTHETIC=pack:2 [numa] l3:1 l2:2 pu:2")
{
    assert_int_equal(LIMIT(CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
                     CL_DEVICE_AFFINITY_DOMAIN_NUMA | CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE |
                         CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    cl_device_partition_property next[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                           CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, 0},
                                 used[3];
    assert_divides(device, next, "44");
    assert_divides(parts[1], next, "22");
    assert_ok(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE, sizeof used, used, NULL));
    assert_int_equal(used[1], CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE);
}
