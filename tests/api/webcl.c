/* The webcl profile. */
#include "tests/api/support.h"

#define WEBCL "SOFTCL_PROFILE=webcl"
#define ENABLE "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"

static char build_log[8192];

static cl_int build(const char *source, const char *options)
{
    cl_program program = make_program(source);
    cl_int result = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof build_log, build_log, NULL));
    return result;
}

static void assert_fails_with(const char *reason, const char *source)
{
    assert_int_equal(build(source, "-w"), CL_BUILD_PROGRAM_FAILURE);
    assert_non_null(strstr(build_log, reason));
}

TEST(its_strings_and_sizes_fit_a_binding, WEBCL, "SOFTCL_EXTENSIONS=all")
{
    char text[1024];
    for (cl_platform_info query = CL_PLATFORM_PROFILE; query <= CL_PLATFORM_EXTENSIONS; query++)
        assert_ok(clGetPlatformInfo(platform, query, sizeof text, text, NULL));
    for (cl_device_info query = CL_DEVICE_NAME; query <= CL_DEVICE_EXTENSIONS; query++)
        assert_ok(clGetDeviceInfo(device, query, sizeof text, text, NULL));
    assert_ok(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof text, text, NULL));
    assert_memory_equal(text, "OpenCL 1.1 ", strlen("OpenCL 1.1 "));
    assert_in_range(NUMBER(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE), 1, UINT32_MAX);
}

TEST(a_long_log_keeps_its_start, WEBCL)
{
    static char source[1 << 15];
    for (int i = 0, used = 0; i < 500; i++)
        used += snprintf(source + used, sizeof source - (size_t)used, "#warning number %d\n", i);
    assert_ok(build(source, ""));
    assert_non_null(strstr(build_log, "number 0"));
    assert_non_null(strstr(build_log, "does not fit"));
}

TEST(arguments_are_described, WEBCL)
{
    char name[16];
    assert_ok(
        clGetKernelArgInfo(make_kernel("kernel void k(int count) {}"), 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "count");
}

TEST(what_came_after_1_1_does_not_build, WEBCL)
{
    assert_fails_with("popcount", "kernel void k(global int *p) { *p = popcount(*p); }");
    assert_fails_with("read_imagei", "kernel void k(global int4 *p, image2d_t i) { *p = read_imagei(i, (int2)0); }");
    assert_fails_with("printf", "kernel void k(void) { printf(\"\"); }");
    assert_fails_with("printf", "int printf(constant char *, ...); kernel void k(void) { printf(\"\"); }");
    assert_fails_with("printf", "kernel void k(void) { __builtin_printf(\"\"); }");
    assert_fails_with("has no image2d_array_t", "kernel void k(image2d_array_t layers) {}");
    assert_fails_with("__scl_", "local int *__scl_group_cell(void); kernel void k(void) { *__scl_group_cell() = 1; }");
}

TEST(double_needs_its_pragma, WEBCL)
{
    assert_fails_with("cl_khr_fp64 : enable", "kernel void k(global double *p) {}");
    assert_fails_with("cl_khr_fp64 : enable", "kernel void k(global double4 *p) {}");
    assert_fails_with("cl_khr_fp64 : enable", "kernel void k(global int *p) { *p = convert_double_rte(*p); }");
    assert_fails_with("cl_khr_fp64 : enable", "kernel void k(global long *p) { *p = as_double(*p); }");
    assert_fails_with("cl_khr_fp64 : enable", ENABLE "#pragma OPENCL EXTENSION all : disable\ntypedef double real;");
    assert_ok(build(ENABLE "double f(double2 x) { return sqrt(x).y; }", ""));
    assert_ok(
        build("#if 0\ndouble\n#endif\nkernel void k(global float *doubled, int double_it) { *doubled *= 2.0; }", ""));
}

TEST(buffers_and_images_start_as_zeros, WEBCL)
{
    static const char zeros[1024];
    char bytes[sizeof zeros];
    const size_t origin[3] = {0}, region[] = {16, 16, 1};
    for (int round = 0; round < 8; round++) {
        memset(bytes, 1, sizeof bytes);
        assert_ok(clReleaseMemObject(make_buffer(CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes)));
        cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
        if (round % 2)
            read_buffer(make_buffer(0, sizeof bytes, NULL), sizeof bytes, bytes);
        else
            assert_ok(clEnqueueReadImage(queue, clCreateImage2D(context, 0, &format, 16, 16, 0, NULL, NULL), CL_TRUE,
                                         origin, region, 0, 0, bytes, 0, NULL, NULL));
        assert_memory_equal(bytes, zeros, sizeof bytes);
    }
}

static void check_confinement(void)
{
    cl_kernel kernel =
        make_kernel("kernel void k(global int *p) {"
                    "    int i = get_global_id(0), own[4]; local int shared[4];"
                    "    p[i - 64] = own[i + 4] = shared[i + 4] = 7;"
                    "    p[i] = 1 + p[i + 4] + p[(long)i + 1 << 40] + own[i] + shared[i] + vload4(i + 1, p).w;"
                    "}");
    int words[96], expected[96];
    for (int i = 0; i < 96; i++)
        words[i] = 9, expected[i] = i / 4 == 16 ? 1 : 9;
    cl_mem whole = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof words, words);
    launch_on(kernel, make_sub_buffer(whole, 0, 64 * sizeof(int), 4 * sizeof(int)), 32);
    read_buffer(whole, sizeof words, words);
    assert_memory_equal(words, expected, sizeof words);
}

TEST(vector_code_keeps_to_its_objects, WEBCL, "SOFTCL_ENGINE=vector")
{
    check_confinement();
}

TEST(scalar_code_keeps_to_its_objects, WEBCL, "SOFTCL_ENGINE=scalar")
{
    check_confinement();
}

TEST(images_and_their_samplers_still_work, WEBCL)
{
    cl_kernel kernel =
        make_kernel("constant sampler_t s = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;"
                    "kernel void k(global float *p, image2d_t i) { *p = read_imagef(i, s, (float2)1).x; }");
    cl_mem image = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_FLOAT}, 2, 2, 0,
                                   (float[]){1, 2, 3, 6}, NULL);
    float mean;
    cl_mem out = make_buffer(0, sizeof mean, NULL);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&image));
    launch_on(kernel, out, 1);
    read_buffer(out, sizeof mean, &mean);
    assert_true(mean == 3);
}
