/* Kernel objects: what they report, and how their arguments reach a launch. */
#include "tests/api/support.h"

#define ADD "kernel void k(global int *p, int step) { p[get_global_id(0)] += step; }"

static cl_ulong group_number(cl_kernel kernel, cl_kernel_work_group_info query)
{
    answer = 0;
    return checked_answer(clGetKernelWorkGroupInfo(kernel, device, query, sizeof answer, &answer, NULL));
}

static cl_ulong argument_number(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query)
{
    answer = 0;
    return checked_answer(clGetKernelArgInfo(kernel, index, query, sizeof answer, &answer, NULL));
}

static void assert_argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, const char *expected)
{
    char text[64];
    assert_ok(clGetKernelArgInfo(kernel, index, query, sizeof text, text, NULL));
    assert_string_equal(text, expected);
}

static int first_word(cl_mem buffer)
{
    int word;
    read_buffer(buffer, sizeof word, &word);
    return word;
}

TEST(arguments_are_described_on_request)
{
    enum { NONE = CL_KERNEL_ARG_ACCESS_NONE, CONST = CL_KERNEL_ARG_TYPE_CONST };
    static const struct {
        const char *name, *type;
        cl_ulong address, access, qualifiers;
    } expected[] = {
        {"in", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL, NONE, CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"table", "float4*", CL_KERNEL_ARG_ADDRESS_CONSTANT, NONE, CONST},
        {"cell", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, NONE, CL_KERNEL_ARG_TYPE_VOLATILE},
        {"value", "pair", CL_KERNEL_ARG_ADDRESS_PRIVATE, NONE, 0},
        {"from", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_READ_ONLY, 0},
        {"to", "image3d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY, 0},
        {"how", "sampler_t", CL_KERNEL_ARG_ADDRESS_PRIVATE, NONE, 0},
    };
    cl_program program = make_program("typedef struct { char a; short3 b; } pair;"
                                      "kernel void k(global const unsigned *restrict in, constant float4 *table,"
                                      "  volatile local int *cell, const pair value, image2d_t from,"
                                      "  write_only image3d_t to, sampler_t how) {}");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_int_equal(NUMBER(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), SCL_COUNT(expected));
    for (cl_uint i = 0; i < SCL_COUNT(expected); i++) {
        assert_argument_text(kernel, i, CL_KERNEL_ARG_NAME, expected[i].name);
        assert_argument_text(kernel, i, CL_KERNEL_ARG_TYPE_NAME, expected[i].type);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER), expected[i].address);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER), expected[i].access);
        assert_int_equal(argument_number(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER), expected[i].qualifiers);
    }
    assert_refused(CL_INVALID_ARG_SIZE, "takes 16 bytes", clSetKernelArg(kernel, 3, 7, expected));
}

TEST(a_profile_describes_arguments_on_request, "SOFTCL_PROFILE=1.2")
{
    cl_program program = make_program("kernel void k(local int *p) {}");
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    char name[4];
    assert_ok(clGetKernelArgInfo(clCreateKernel(program, "k", NULL), 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    assert_string_equal(name, "p");
}

TEST(attributes_are_listed)
{
    cl_kernel kernel = make_kernel("kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(ushort3),"
                                   "  work_group_size_hint(1, 2, 3))) void k(void) {}");
    char text[128];
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_string_equal(text, "reqd_work_group_size(4,2,1) work_group_size_hint(1,2,3) vec_type_hint(ushort3)");
    assert_int_equal(group_number(kernel, CL_KERNEL_WORK_GROUP_SIZE), 8);
}

TEST(memory_is_counted_for_what_each_kernel_reaches)
{
    cl_kernel kernel =
        make_kernel("kernel void other(global int *p) { local int unused[999]; *p = unused[*p]; }"
                    "kernel void inner(global int *p) { local int a[10]; int own[100]; *p = a[own[*p]]; }"
                    "kernel void k(global int *p, local int *c) {"
                    "  local char b[3]; *p = b[*p]; inner(p); inner(p + 1); }");
    assert_int_equal(group_number(kernel, CL_KERNEL_LOCAL_MEM_SIZE), 43);
    assert_ok(clSetKernelArg(kernel, 1, 500, NULL));
    assert_int_equal(group_number(kernel, CL_KERNEL_LOCAL_MEM_SIZE), 543);
    assert_in_range(group_number(kernel, CL_KERNEL_PRIVATE_MEM_SIZE), 400, 500);
}

TEST(large_private_arrays_shrink_only_groups_that_synchronise)
{
#define LARGE(between) "kernel void k(global int *p) { int a[1 << 20]; a[*p] = 1;" between "; *p = a[p[1]]; }"
    assert_int_equal(group_number(make_kernel(LARGE("")), CL_KERNEL_WORK_GROUP_SIZE), 4096);
    assert_int_equal(group_number(make_kernel(LARGE("barrier(0)")), CL_KERNEL_WORK_GROUP_SIZE), 128);
}

TEST(a_launch_takes_its_arguments_when_it_is_enqueued)
{
    cl_kernel kernel = make_kernel(ADD);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0});
    cl_event gate = make_user_event();
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int step = 1; step <= 100; step *= 10) {
        assert_ok(clSetKernelArg(kernel, 1, sizeof step, &step));
        assert_ok(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    }
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, NULL));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(first_word(buffer), 111);
}

TEST(a_clone_starts_with_the_arguments_and_then_goes_its_own_way)
{
    cl_kernel kernel = make_kernel(ADD);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0});
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    cl_kernel clone = clCloneKernel(kernel, &status);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(int), &(int){1}));
    assert_refused(CL_INVALID_KERNEL_ARGS, "(step)", clEnqueueTask(queue, clone, 0, NULL, NULL));
    assert_ok(clSetKernelArg(clone, 1, sizeof(int), &(int){20}));
    assert_ok(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clEnqueueTask(queue, clone, 0, NULL, NULL));
    assert_int_equal(first_word(buffer), 21);
}

TEST(a_released_argument_is_refused_and_an_empty_range_runs_nothing)
{
    cl_kernel kernel = make_kernel(ADD);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){5});
    assert_ok(clSetKernelArg(kernel, 1, sizeof(int), &(int){1}));
    launch_on(kernel, buffer, 0);
    assert_int_equal(first_word(buffer), 5);

    cl_mem gone = make_buffer(0, sizeof(int), NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof gone, &gone));
    assert_ok(clReleaseMemObject(gone));
    assert_refused(CL_INVALID_KERNEL_ARGS, "has been released", clEnqueueTask(queue, kernel, 0, NULL, NULL));
}

TEST(a_profile_enforces_its_constant_memory, "SOFTCL_PROFILE=gpu")
{
    cl_kernel kernel = make_kernel("kernel void k(constant int *table) {}");
    size_t limit = NUMBER(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    launch_on(kernel, make_buffer(0, limit, NULL), 1);
    cl_mem large = make_buffer(0, limit + 1, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof large, &large));
    assert_refused(CL_OUT_OF_RESOURCES, "constant argument table", clEnqueueTask(queue, kernel, 0, NULL, NULL));
}

TEST(a_kernel_serves_more_image_formats_than_it_gets_variants)
{
    cl_kernel kernel = make_kernel("kernel void k(global int *out, image1d_t image) {"
                                   "  *out = read_imageui(image, 1).x; }");
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RA, CL_Rx, CL_RGx, CL_RGBA};
    cl_mem out = make_buffer(0, sizeof(int), NULL);
    cl_uint texels[8];
    memset(texels, 7, sizeof texels);
    for (size_t i = 0; i < 3 * SCL_COUNT(orders); i++) {
        cl_image_format format = {orders[i / 3], CL_UNSIGNED_INT8 + i % 3};
        cl_mem image =
            make_image(CL_MEM_COPY_HOST_PTR, format, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, .image_width = 2}, texels);
        assert_ok(clSetKernelArg(kernel, 1, sizeof image, &image));
        launch_on(kernel, out, 1);
        assert_int_equal(first_word(out), 0x07070707 >> (32 - (8 << i % 3)));
    }
}

/* Confining a kernel inlines all its calls, which a build does not foresee. */
TEST(code_that_cannot_be_made_fails_the_event_and_joins_the_log, "SOFTCL_PROFILE=webcl")
{
    cl_kernel kernel =
        make_kernel("#define LEVEL(f, g) int f(void) { return g() + g() + g() + g() + g() + g() + g() + g(); }\n"
                    "int a(void) { return clz(1); }\n"
                    "LEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d) LEVEL(f, e) LEVEL(g, f) LEVEL(h, g)\n"
                    "LEVEL(i, h) kernel void k(global int *p) { *p = i(); }");
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int attempt = 0; attempt < 2; attempt++) {
        cl_event event;
        assert_ok(clEnqueueTask(make_queue(0), kernel, 0, NULL, &event));
        assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        assert_int_equal(status_of(event), CL_INVALID_PROGRAM_EXECUTABLE);
    }
    char log[1024];
    cl_program program;
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, "kernel k grows to"));
}

TEST(a_required_size_is_offered_for_a_count_of_sub_groups_only_if_it_fits)
{
    cl_kernel kernel = make_kernel("__attribute__((reqd_work_group_size(4, 4, 1))) kernel void k(void) {}");
    for (size_t dimensions = 1; dimensions <= 3; dimensions++) {
        size_t count = 1, sizes[3];
        assert_ok(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count,
                                          &count, dimensions * sizeof *sizes, sizes, NULL));
        assert_int_equal(sizes[0], dimensions == 1 ? 0 : 4);
    }
}
