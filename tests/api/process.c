/* The driver inside someone else's process. */
#include "tests/api/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void compute(void)
{
    float numbers[] = {1, 0x1p-30F};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    launch_on(make_kernel("kernel void k(global float *p) { p[1] += p[0]; }"), buffer, 1);
    read_buffer(buffer, sizeof numbers, numbers);
    assert_true(numbers[1] == 1);
}

static atomic_int calls;

static void count_call(cl_event event, cl_int reached, void *unused)
{
    (void)event, (void)reached, (void)unused;
    calls++;
}

static void use_workers_and_callbacks(void)
{
    cl_event marker;
    calls = 0;
    assert_ok(clEnqueueMarker(queue, &marker));
    assert_ok(clSetEventCallback(marker, CL_COMPLETE, count_call, NULL));
    await_count(&calls, 1);
}

TEST(a_child_process_starts_afresh_and_is_refused_what_it_inherited)
{
    compute();
    use_workers_and_callbacks();
    cl_event gate = make_user_event();
    assert_ok(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(60);
        assert_refused(CL_INVALID_COMMAND_QUEUE, "of this process", clFinish(queue));
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = make_queue(0);
        compute();
        use_workers_and_callbacks();
        _exit(0);
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    compute();
}

TEST(what_a_child_inherits_leaves_it_all_the_memory, "SOFTCL_LIMITS=global_mem=2M,max_alloc=2M")
{
    make_buffer(0, 2 << 20, NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(!clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, 2 << 20, NULL, NULL));
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

TEST(the_hosts_rounding_mode_neither_reaches_kernels_nor_changes)
{
    fesetround(FE_UPWARD);
    compute();
    volatile float one = 1, tiny = 0x1p-30F;
    assert_true(one + tiny > 1);
}

static void *compute_and_ask(void *unused)
{
    compute();
    NUMBER(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    return unused;
}

TEST(a_thread_with_a_small_stack_can_do_everything)
{
    pthread_attr_t attributes;
    pthread_t thread;
    long least_bytes = sysconf(_SC_THREAD_STACK_MIN);
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, least_bytes > 65536 ? least_bytes : 65536), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compute_and_ask, NULL), 0);
    pthread_join(thread, NULL);
}

TEST(the_drivers_threads_leave_signals_to_the_application)
{
    use_workers_and_callbacks();
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    /* It would end the process if any thread took it. */
    kill(getpid(), SIGUSR1);
    use_workers_and_callbacks();
    assert_int_equal(sigwaitinfo(&wanted, NULL), SIGUSR1);
}

/* As systemd's MemoryDenyWriteExecute does it, for this test's own process. */
static void forbid_executable_memory(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    assert_ok(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    assert_ok(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){SCL_COUNT(rules), rules}));
}

TEST(where_executable_memory_is_forbidden_the_build_log_says_so)
{
    forbid_executable_memory();
    assert_build_fails(make_program("kernel void k(void) {}"), "", "may not make memory executable");
}

static void ignore_build(cl_program program, void *unused)
{
    (void)program, (void)unused;
}

TEST(the_process_can_exit_while_kernels_run_builds_run_and_commands_wait, "SOFTCL_THREADS=2")
{
    cl_kernel endless = make_kernel("kernel void k(volatile global int *p) { for (;;) *p = 1; }");
    static atomic_int started;
    assert_ok(clSetKernelArgSVMPointer(endless, 0, (void *)&started));
    assert_ok(clEnqueueTask(queue, endless, 0, NULL, NULL));
    assert_ok(clEnqueueTask(queue, endless, 0, NULL, NULL));
    await_count(&started, 1);
    assert_ok(clBuildProgram(make_program("kernel void k(void) {}"), 0, NULL, "", ignore_build, NULL));
}

static void compute_and_release(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    compute();
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(clReleaseContext(context));
}

TEST(an_exit_handler_from_before_the_compiler_was_loaded_can_build_and_release)
{
    atexit(compute_and_release);
    compute();
}

TEST(the_drivers_llvm_does_not_meet_another_in_the_process)
{
    void *other = dlopen(SHARED_LLVM, RTLD_NOW | RTLD_GLOBAL);
    assert_non_null(other);
    void *(*create)(void) = (void *(*)(void))dlsym(RTLD_DEFAULT, "LLVMContextCreate");
    void (*dispose)(void *) = (void (*)(void *))dlsym(other, "LLVMContextDispose");
    void *its_context = create();
    compute();
    dispose(its_context);
    ((void (*)(void))dlsym(other, "LLVMShutdown"))();
    compute();
}
