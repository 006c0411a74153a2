/* An application's thread stays on its own stack, and the application's code gets a stack of the usual size. */
#include "tests/api/sandbox.h"
#include "tests/api/support.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define BUSY "for (int i = 0; i < 3000; i++) x = x * 3 + (x >> 7);"
#define KERNEL(body) "kernel void k(global uint *p) { uint x = get_global_id(0); " body " p[get_global_id(0)] = x; }"

enum { ITEMS = 4096 };

/* More than a thread's whole stack, and glibc takes it out of each. */
static _Thread_local volatile char thread_local_data[9 << 20];

static char *stack_bottom;
static size_t stack_bytes;
static atomic_int stops, stops_elsewhere;

static void note_stack(int number)
{
    (void)number;
    stops++;
    stops_elsewhere += (size_t)((char *)__builtin_frame_address(0) - stack_bottom) >= stack_bytes;
}

/* As a garbage collector does, to scan from where the handler finds itself. */
static timer_t stop_this_thread_often(void)
{
    /* A sanitizer has given it one. */
    assert_ok(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    pthread_attr_t attributes;
    assert_ok(pthread_getattr_np(pthread_self(), &attributes));
    assert_ok(pthread_attr_getstack(&attributes, (void **)&stack_bottom, &stack_bytes));
    pthread_attr_destroy(&attributes);
    assert_ok(sigaction(SIGPWR, &(struct sigaction){.sa_handler = note_stack, .sa_flags = SA_ONSTACK}, NULL));
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPWR};
    event._sigev_un._tid = gettid();
    timer_t timer;
    assert_ok(timer_create(CLOCK_MONOTONIC, &event, &timer));
    assert_ok(timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 300000}}, NULL));
    return timer;
}

static void run_each_kind_of_kernel(void)
{
    static const char *const sources[] = {
        KERNEL(BUSY),
        KERNEL("uint a[999]; for (int i = 0; i < 999; i++) a[i] = x * i + p[0]; x = a[x % 999];"),
        KERNEL(BUSY "barrier(CLK_GLOBAL_MEM_FENCE);" BUSY),
    };
    cl_mem buffer = make_buffer(0, ITEMS * sizeof(cl_uint), NULL);
    for (size_t i = 0; i < SCL_COUNT(sources); i++) {
        cl_kernel kernel = make_kernel(sources[i]);
        for (int round = 0; round < 4; round++)
            launch_on(kernel, buffer, round % 2 ? ITEMS : 64);
    }
    NUMBER(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
}

static void assert_thread_stays(void)
{
    timer_t timer = stop_this_thread_often();
    run_each_kind_of_kernel();
    assert_ok(timer_delete(timer));
    assert_true(stops > 0);
    assert_int_equal(stops_elsewhere, 0);
}

TEST(a_signal_finds_the_thread_on_its_own_stack)
{
    assert_thread_stays();
}

TEST(so_it_does_with_fibers_and_the_compiler_in_the_library, "SOFTCL_ENGINE=scalar", "SOFTCL_COMPILER=library")
{
    assert_thread_stays();
}

TEST(so_it_does_under_the_checker_and_a_shuffle, "SOFTCL_CHECK=bounds", "SOFTCL_SHUFFLE=3")
{
    assert_thread_stays();
}

TEST(so_it_does_where_no_more_threads_or_processes_can_start)
{
    forbid(SYS_clone);
    forbid(SYS_clone3);
    assert_thread_stays();
    /* LeakSanitizer would need a thread. */
    _exit(0);
}

TEST(a_coroutine_can_build_and_launch)
{
    static char room[64 << 10];
    ucontext_t caller, coroutine;
    assert_ok(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = room, .ss_size = sizeof room};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, run_each_kind_of_kernel, 0);
    assert_ok(swapcontext(&caller, &coroutine));
}

TEST(an_overrun_of_a_private_array_spares_the_waiting_thread, "SOFTCL_FAULTS=always")
{
    cl_kernel kernel = make_kernel("kernel void k(global int *p) { int a[4];"
                                   " for (int i = 0; i < *p; i++) a[i] = i; *p = a[*p & 3]; }");
    cl_mem buffer = make_buffer(0, sizeof(int), NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    for (int round = 0; round < 6; round++) {
        int count = round < 5 ? 4 : 1 << 24;
        cl_event launch;
        assert_ok(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL));
        assert_ok(clEnqueueTask(queue, kernel, 0, NULL, &launch));
        clWaitForEvents(1, &launch);
        assert_int_equal(status_of(launch), count == 4 ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
    }
}

static atomic_int deep_calls;

static void go_deep(void *unused)
{
    (void)unused;
    volatile char frame[7 << 20];
    for (size_t i = sizeof frame; i > 0; i -= 4096)
        frame[i - 1] = thread_local_data[i];
    deep_calls++;
}

static void go_deep_for_event(cl_event event, cl_int reached, void *unused)
{
    (void)event, (void)reached;
    go_deep(unused);
}

static void go_deep_to_free(cl_command_queue freeing_queue, cl_uint count, void **pointers, void *unused)
{
    (void)freeing_queue, (void)count, (void)pointers;
    go_deep(unused);
}

static void *run_deep_code(void *unused)
{
    void *shared = clSVMAlloc(context, 0, 4, 0);
    cl_event freed;
    for (int round = 0; round < 10; round++) {
        assert_ok(clEnqueueNativeKernel(queue, go_deep, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
        assert_ok(clFinish(queue));
        assert_ok(clEnqueueSVMFree(queue, 1, &shared, go_deep_to_free, NULL, 0, NULL, &freed));
        assert_ok(clFinish(queue));
    }
    assert_ok(clSetEventCallback(freed, CL_COMPLETE, go_deep_for_event, NULL));
    await_count(&deep_calls, 21);
    return unused;
}

TEST(the_applications_code_has_room_beside_large_thread_local_data_whoever_waits)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_ok(pthread_attr_setstacksize(&attributes, sizeof thread_local_data + (2 << 20)));
    assert_ok(pthread_create(&thread, &attributes, run_deep_code, NULL));
    pthread_join(thread, NULL);
}

static atomic_int flags[2];

static void wait_for_release(void *unused)
{
    (void)unused;
    flags[0] = 1;
    await_count(&flags[1], 1);
}

static void release(void *unused)
{
    (void)unused;
    flags[1] = 1;
}

TEST(what_a_waiting_thread_cannot_run_still_runs_while_every_worker_is_busy, "SOFTCL_THREADS=1")
{
    assert_ok(clEnqueueNativeKernel(make_queue(0), wait_for_release, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    await_count(&flags[0], 1);
    assert_ok(clEnqueueNativeKernel(queue, release, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    assert_int_equal(flags[1], 1);
}

static long resident_mib(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    bool has_text = file && fgets(text, sizeof text, file);
    assert_true(file && fclose(file) == 0 && has_text);
    return strtol(strchr(text, ' '), NULL, 10) * getpagesize() >> 20;
}

static void assert_private_memory_is_returned(void)
{
    cl_mem buffer = make_buffer(0, 64 * sizeof(cl_uint), NULL);
    cl_program program = make_program(KERNEL("uint a[1 << 20]; for (int i = 0; i < 1 << 20; i++) a[i] = x + i;"
                                             "barrier(CLK_GLOBAL_MEM_FENCE); x = a[p[x] % (1 << 20)];"));
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, &(size_t){16}, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    long before = resident_mib();
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseProgram(program));
    assert_in_range(before - resident_mib(), 48, 1024);
}

TEST(large_private_memory_goes_with_its_program, "SOFTCL_SPECIALISE=never")
{
    assert_private_memory_is_returned();
}

TEST(so_do_the_stacks_of_fibers, "SOFTCL_ENGINE=scalar")
{
    assert_private_memory_is_returned();
}
