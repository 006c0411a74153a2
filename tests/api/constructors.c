/* Kernels that a plug-in runs from its constructor. Any other thread that needed the loader's lock would wait for ever.
 */
#include "tests/api/sandbox.h"
#include "tests/api/support.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#define SOURCE "kernel void k(global float *p) { p[get_global_id(0)] = tgamma(p[get_global_id(0)] + 4); }"

static void (*work)(void);
static atomic_int calls;
static cl_program built;

__attribute__((visibility("default"))) void run_in_constructor(void)
{
    work();
}

static void construct(void (*function)(void))
{
    work = function;
    assert_non_null(dlopen(PLUG_IN, RTLD_NOW));
    assert_true(calls > 0);
}

static void count_event(cl_event event, cl_int reached, void *unused)
{
    (void)event, (void)reached, (void)unused;
    calls++;
}

static void count_build(cl_program program, void *unused)
{
    (void)program, (void)unused;
    calls++;
}

/* It waits outside the driver, so that workers do everything. */
static void launch_built(void)
{
    static float values[4096];
    cl_kernel kernel = clCreateKernel(built, "k", NULL);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof values, values);
    cl_event launch;
    int earlier_calls = calls;
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){SCL_COUNT(values)}, NULL, 0, NULL, &launch));
    assert_ok(clSetEventCallback(launch, CL_COMPLETE, count_event, NULL));
    await_count(&calls, earlier_calls + 1);
    read_buffer(buffer, sizeof values, values);
    assert_true(fabsf(values[4095] - 6) < 1e-4F);
}

static void build_and_launch(void)
{
    built = make_program(SOURCE);
    assert_ok(clBuildProgram(built, 0, NULL, "", count_build, NULL));
    await_count(&calls, 1);
    launch_built();
}

TEST(a_constructor_builds_and_launches)
{
    construct(build_and_launch);
}

TEST(with_the_compiler_in_the_library, "SOFTCL_COMPILER=library")
{
    construct(build_and_launch);
}

TEST(in_a_sandbox_that_lets_no_program_start)
{
    forbid(SYS_execve);
    construct(build_and_launch);
}

TEST(with_the_interface_for_gdb, "SOFTCL_DEBUG=1")
{
    construct(build_and_launch);
}

TEST(under_the_checker, "SOFTCL_CHECK=bounds")
{
    construct(build_and_launch);
}

static void *launch_on_thread(void *unused)
{
    build_and_launch();
    return unused;
}

static void leave_to_another_thread(void)
{
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, launch_on_thread, NULL));
    pthread_join(thread, NULL);
}

TEST(a_constructor_waits_for_a_thread_that_does)
{
    construct(leave_to_another_thread);
}
