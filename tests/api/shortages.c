/* A shortage that passes leaves no trace on a kernel or on the driver. */
#include "tests/api/support.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

static cl_mem buffer;

static cl_kernel make_gamma(void)
{
    cl_kernel kernel = make_kernel("kernel void k(global float *p) { *p = tgamma(p[1]); }");
    buffer = make_buffer(CL_MEM_COPY_HOST_PTR, 2 * sizeof(float), (float[]){0, 4});
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
    return kernel;
}

static cl_int try_launch(cl_kernel kernel)
{
    cl_event launch;
    cl_int result = clEnqueueTask(queue, kernel, 0, NULL, &launch);
    return result == CL_SUCCESS ? clWaitForEvents(1, &launch) : result;
}

static void assert_works(cl_kernel kernel)
{
    float value;
    assert_ok(try_launch(kernel));
    read_buffer(buffer, sizeof value, &value);
    assert_true(fabsf(value - 6) < 1e-4F);
}

/* Returns the limit as it was. */
static rlim_t limit_descriptors(rlim_t count)
{
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
    assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){count, limit.rlim_max}));
    return limit.rlim_cur;
}

TEST(an_application_that_has_used_all_its_descriptors_can_build_and_launch)
{
    limit_descriptors(3);
    assert_works(make_gamma());
}

TEST(a_build_with_no_descriptor_at_all_fails_and_the_next_works)
{
    rlim_t usual = limit_descriptors(0);
    cl_int result = clBuildProgram(make_program("kernel void k(void) {}"), 0, NULL, "", NULL, NULL);
    limit_descriptors(usual);
    assert_int_equal(result, CL_BUILD_PROGRAM_FAILURE);
    assert_works(make_gamma());
}

/* A job that is abandoned ends its child. */
static void end_the_child(void)
{
    static char source[400100] = "#if ";
    memset(source + strlen(source), '!', sizeof source - 100);
    assert_build_fails(make_program(source), "", "the compiler gave up");
}

TEST(a_launch_for_which_no_compiler_can_start_leaves_the_kernel_unspoilt)
{
    cl_kernel kernel = make_gamma();
    end_the_child();
    rlim_t usual = limit_descriptors(0);
    cl_int result = try_launch(kernel);
    limit_descriptors(usual);
    assert_int_not_equal(result, CL_SUCCESS);
    assert_works(kernel);
}

TEST(so_does_one_without_memory, "SOFTCL_COMPILER=library")
{
    cl_kernel kernel = make_gamma();
    cap_memory(1 << 20);
    cl_int result = try_launch(kernel);
    cap_memory(SIZE_MAX);
    assert_int_not_equal(result, CL_SUCCESS);
    assert_works(kernel);
}

static atomic_int arrivals;

static void meet(void *unused)
{
    (void)unused;
    arrivals++;
    await_count(&arrivals, 3);
}

TEST(workers_that_could_not_start_do_so_later, "SOFTCL_THREADS=3")
{
    cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    buffer = make_buffer(0, 32 << 20, NULL);
    cap_memory(1 << 20);
    assert_ok(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 32 << 20, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    cap_memory(SIZE_MAX);
    usleep(100000);
    for (int i = 0; i < 3; i++)
        assert_ok(clEnqueueNativeKernel(unordered, meet, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    await_count(&arrivals, 3);
}
