/* SOFTCL_COMPILER=process. */
#include "tests/api/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define IN_CHILD "SOFTCL_COMPILER=process"

static void compute(void)
{
    cl_program program = make_program("kernel void k(global int *p) { *p = 42; }");
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    assert_int_equal(result_of(program, "k"), 42);
}

TEST(the_process_gets_results_and_logs_but_no_llvm_and_no_zombie, IN_CHILD)
{
    compute();
    assert_build_fails(make_program("kernel void k(void) { oops; }"), "", "program.cl:1:23: error: use of undeclared");
    assert_null(dlopen("libsoftcl-compiler.so", RTLD_LAZY | RTLD_NOLOAD));
    assert_true(wait(NULL) < 0 && errno == ECHILD);
}

TEST(an_application_may_ignore_its_children_and_lack_standard_input, IN_CHILD)
{
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    compute();
}

/* Within every limit on the source, it takes the compiler 2^60 steps. */
static cl_program make_endless(void)
{
    char source[8192] = "typedef struct { } t0;", *end = strchr(source, '\0');
    for (int i = 1; i <= 60; i++)
        end += sprintf(end, "typedef struct { t%d a, b; } t%d;", i - 1, i);
    stpcpy(end, "kernel void k(t60 argument) {}");
    return make_program(source);
}

TEST(a_hang_fails_the_build, IN_CHILD, "SOFTCL_COMPILER_SECONDS=2")
{
    signal(SIGALRM, SIG_IGN);
    assert_build_fails(make_endless(), "", "more than the 2 seconds");
}

TEST(running_out_of_memory_fails_the_build, IN_CHILD, "SOFTCL_COMPILER_MIB=64")
{
    assert_build_fails(make_program("#define A(x) x x x x x x x x x x x x x x x x\nA(A(A(A(A(; ; ; ; ; ; ; ;)))))"), "",
                       "out of memory");
    compute();
}

/* The child is listed under the thread that started it. */
static void *crash_the_child(void *unused)
{
    char path[64], children[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
    for (bool found = false; !found;) {
        usleep(100000);
        FILE *list = fopen(path, "re");
        found = !list || fgets(children, sizeof children, list);
        if (list)
            fclose(list);
    }
    pid_t child = (pid_t)strtol(children, NULL, 10);
    if (child > 0)
        kill(child, SIGSEGV);
    return unused;
}

TEST(a_crash_fails_the_build, IN_CHILD)
{
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, crash_the_child, NULL));
    assert_build_fails(make_endless(), "", "ended by signal 11");
    pthread_join(thread, NULL);
    compute();
}
