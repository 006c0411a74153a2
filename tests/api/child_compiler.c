/* The compiler's own processes: what they spare the application, and that it cannot tell that they are there. */
#include "tests/api/sandbox.h"
#include "tests/api/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STORE(value) "kernel void k(global int *p) { *p = " value "; }"
#define GREEDY "#define A(x) x x x x x x x x x x x x x x x x\nA(A(A(A(A(; ; ; ; ; ; ; ;)))))"

static int evaluate(const char *source, const char *options)
{
    cl_program program = make_program(source);
    assert_ok(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return result_of(program, "k");
}

static void compute(void)
{
    assert_int_equal(evaluate(STORE("42"), ""), 42);
}

static int is_compiler(struct dl_phdr_info *library, size_t bytes, void *unused)
{
    (void)bytes, (void)unused;
    return strstr(library->dlpi_name, "libsoftcl-compiler.so") != NULL;
}

static bool has_llvm(void)
{
    return dl_iterate_phdr(is_compiler, NULL);
}

/* The compilers that were started for `host`, whose id is their last argument. Returns how many, and one in `*found`.
 */
static int find_compilers(pid_t host, pid_t *found)
{
    char ending[16];
    int ending_bytes = sprintf(ending, "%c%d", 0, host) + 1, count = 0;
    DIR *processes = opendir("/proc");
    for (struct dirent *process; processes && (process = readdir(processes));) {
        char path[300], line[4096] = "";
        sprintf(path, "/proc/%s/cmdline", process->d_name);
        int file = open(path, O_RDONLY);
        ssize_t bytes = file < 0 ? 0 : read(file, line, sizeof line - 1);
        if (file >= 0)
            close(file);
        if (bytes > ending_bytes && strstr(line, "/softcl-compiler") &&
            memcmp(line + bytes - ending_bytes, ending, ending_bytes) == 0) {
            *found = (pid_t)strtol(process->d_name, NULL, 10);
            count++;
        }
    }
    assert_true(processes && closedir(processes) == 0);
    return count;
}

/* Returns one of them, or 0. */
static pid_t await_compilers(pid_t host, int count)
{
    pid_t found = 0;
    for (int turn = 0; turn < 3000 && find_compilers(host, &found) != count; turn++)
        usleep(10000);
    assert_int_equal(find_compilers(host, &found), count);
    return found;
}

TEST(one_child_gives_results_and_logs_and_the_process_gets_no_llvm)
{
    await_compilers(getpid(), 0);
    compute();
    pid_t first = await_compilers(getpid(), 1);
    assert_build_fails(make_program("kernel void k(void) { oops; }"), "", "program.cl:1:23: error: use of undeclared");
    compute();
    assert_int_equal(await_compilers(getpid(), 1), first);
    assert_false(has_llvm());
}

static atomic_int child_signals;

static void count_signal(int number)
{
    (void)number;
    child_signals++;
}

static void assert_children_are_hidden(void)
{
    signal(SIGCHLD, count_signal);
    compute();
    assert_true(wait(NULL) < 0 && errno == ECHILD);
    kill(await_compilers(getpid(), 1), SIGKILL);
    await_compilers(getpid(), 0);
    compute();
    assert_true(wait(NULL) < 0 && errno == ECHILD);
    assert_int_equal(child_signals, 0);
    assert_false(has_llvm());
}

TEST(the_application_has_no_child_to_wait_for_and_no_signal_when_one_dies)
{
    assert_children_are_hidden();
}

TEST(nor_has_one_that_adopts_orphans)
{
    assert_ok(prctl(PR_SET_CHILD_SUBREAPER, 1));
    assert_children_are_hidden();
}

TEST(an_application_may_ignore_its_children_and_lack_standard_input)
{
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    compute();
    assert_int_equal(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

TEST(the_child_holds_no_descriptor_of_the_applications_and_needs_none)
{
    int ends[2];
    assert_ok(pipe(ends));
    compute();
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0]}, 1, 0), 1);
    pid_t first = await_compilers(getpid(), 1);
    closefrom(3);
    compute();
    assert_int_equal(await_compilers(getpid(), 1), first);
}

static void *compute_on_thread(void *unused)
{
    compute();
    return unused;
}

TEST(the_child_outlives_the_thread_that_started_it)
{
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, compute_on_thread, NULL));
    pthread_join(thread, NULL);
    pid_t first = await_compilers(getpid(), 1);
    compute();
    assert_int_equal(await_compilers(getpid(), 1), first);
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

static atomic_int ended_builds;

static void count_build(cl_program program, void *unused)
{
    (void)program, (void)unused;
    ended_builds++;
}

static cl_program begin_endless(void)
{
    cl_program program = make_endless();
    assert_ok(clBuildProgram(program, 0, NULL, "", count_build, NULL));
    return program;
}

enum ending { EXITS, IS_KILLED, EXECS, LEAVES_A_FORK };

static void be_host(enum ending ending, bool adopts, int hold)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    prctl(PR_SET_CHILD_SUBREAPER, adopts);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = make_queue(0);
    begin_endless();
    await_compilers(getpid(), 1);
    compute();
    dup2(hold, STDIN_FILENO);
    if (ending == IS_KILLED)
        raise(SIGKILL);
    else if (ending == EXECS)
        execlp("cat", "cat", NULL);
    else if (ending == LEAVES_A_FORK && fork() == 0)
        getchar();
    _exit(0);
}

TEST(busy_and_idle_children_end_with_their_application)
{
    for (int round = 0; round < 8; round++) {
        int hold[2] = {-1, -1}, started[2] = {-1, -1};
        assert_true(pipe2(hold, O_CLOEXEC) == 0 && pipe2(started, O_CLOEXEC) == 0);
        pid_t host = fork();
        if (host == 0) {
            close(hold[1]);
            be_host((enum ending)(round / 2), round % 2, hold[0]);
        }
        close(started[1]);
        int ending = 0;
        bool execs = round / 2 == EXECS;
        assert_true(execs ? read(started[0], &ending, 1) == 0 : waitpid(host, &ending, 0) == host);
        await_compilers(host, 0);
        close(hold[1]);
        assert_true(!execs || waitpid(host, &ending, 0) == host);
        assert_int_equal(ending, round / 2 == IS_KILLED ? SIGKILL : 0);
    }
}

TEST(a_job_that_outlasts_the_applications_descriptors_leaves_its_new_ones_alone, "SOFTCL_CACHE=" CACHE_FOLDER)
{
    enum { COUNT = 8 };
    begin_endless();
    pid_t compiler = await_compilers(getpid(), 1);
    closefrom(3);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(memfd_create("own", 0), 3 + i);
    kill(compiler, SIGSEGV);
    await_count(&ended_builds, 1);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(lseek(3 + i, 0, SEEK_END), 0);
}

TEST(a_hang_fails_the_build, "SOFTCL_COMPILER_SECONDS=1")
{
    signal(SIGALRM, SIG_IGN);
    assert_build_fails(make_endless(), "", "more than the 1 seconds");
}

TEST(running_out_of_memory_fails_the_build, "SOFTCL_COMPILER_MIB=64")
{
    assert_build_fails(make_program(GREEDY), "", "out of memory, past the 64 MiB");
    compute();
}

TEST(a_crash_fails_only_its_own_build_and_a_long_job_holds_up_neither_builds_nor_forks)
{
    cl_program crashing = begin_endless();
    pid_t victim = await_compilers(getpid(), 1);
    compute();
    cl_program other = begin_endless();
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    kill(victim, SIGSEGV);
    await_count(&ended_builds, 1);
    char log[256];
    assert_ok(clGetProgramBuildInfo(crashing, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, "ended by signal 11"));
    cl_build_status progress;
    assert_ok(clGetProgramBuildInfo(other, device, CL_PROGRAM_BUILD_STATUS, sizeof progress, &progress, NULL));
    assert_int_equal(progress, CL_BUILD_IN_PROGRESS);
    compute();
}

TEST(a_child_that_abandons_a_job_takes_its_memory_with_it)
{
    static char source[400100] = "#if ";
    memset(source + strlen(source), '!', sizeof source - 100);
    assert_build_fails(make_program(source), "", "the compiler gave up");
    await_compilers(getpid(), 0);
}

TEST(many_jobs_at_once_all_end_and_leave_one_child, "SOFTCL_THREADS=1")
{
    enum { COUNT = 24 };
    cl_program programs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        char options[16];
        sprintf(options, "-D V=%d", i);
        programs[i] = make_program(STORE("V"));
        assert_ok(clBuildProgram(programs[i], 0, NULL, options, count_build, NULL));
    }
    await_count(&ended_builds, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(result_of(programs[i], "k"), i);
    await_compilers(getpid(), 1);
}

TEST(each_job_sees_the_working_folder_of_its_time)
{
    for (int value = 0; value < 2; value++) {
        char folder[] = "/tmp/softcl-folder-XXXXXX";
        assert_true(mkdtemp(folder) && chdir(folder) == 0);
        int file = creat("value.h", 0600);
        assert_true(dprintf(file, "#define V %d\n", value) > 0);
        assert_int_equal(evaluate("#include \"value.h\"\n" STORE("V"), "-I ."), value);
        assert_true(unlink("value.h") == 0 && rmdir(folder) == 0);
    }
    compute();
}

TEST(a_header_may_be_named_by_the_applications_descriptor)
{
    compute();
    int file = memfd_create("header", MFD_CLOEXEC);
    assert_true(dprintf(file, "#define V 7\n") > 0);
    static const char *const folders[] = {"/proc/self/fd", "/dev/fd"};
    for (size_t i = 0; i < SCL_COUNT(folders); i++) {
        char source[128], options[64];
        sprintf(source, "#include \"%s/%d\"\n" STORE("V"), folders[i], file);
        assert_int_equal(evaluate(source, ""), 7);
        sprintf(source, "#include <%d>\n" STORE("V"), file);
        sprintf(options, "-I %s", folders[i]);
        assert_int_equal(evaluate(source, options), 7);
    }
}

TEST(the_time_of_a_build_is_in_the_applications_zone)
{
    const char *source = STORE("(__TIME__[0] - '0') * 10 + __TIME__[1] - '0'");
    setenv("TZ", "AAA0", 1);
    int first = evaluate(source, "");
    setenv("TZ", "BBB-5", 1);
    assert_in_range((evaluate(source, "") + 24 - first) % 24, 5, 6);
}

TEST(where_no_program_may_start_the_library_compiles)
{
    forbid(SYS_execve);
    compute();
    assert_true(has_llvm());
}

TEST(unless_a_process_was_asked_for, "SOFTCL_COMPILER=process")
{
    forbid(SYS_execve);
    assert_build_fails(make_program(STORE("1")), "", "cannot be started as softcl-compiler: EPERM");
    assert_false(has_llvm());
}

TEST(an_older_system_gets_a_child_too)
{
    int ends[2];
    assert_ok(pipe(ends));
    forbid(SYS_close_range);
    /* Some containers forbid this too. */
    if (unshare(0) != 0)
        return;
    compute();
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0]}, 1, 0), 1);
    assert_false(has_llvm());
}

TEST(the_library_can_be_asked_for, "SOFTCL_COMPILER=library")
{
    compute();
    await_compilers(getpid(), 0);
}
