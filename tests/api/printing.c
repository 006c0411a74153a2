/* A kernel's output arrives whole and in order, whatever state the application has left the C library in. */
#include "tests/api/support.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <printf.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <wchar.h>

static FILE *real_stdout;
static int captured;
static char text[1 << 20];

static void capture(int descriptor)
{
    real_stdout = stdout;
    stdout = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stdout)
        abort();
}

static void capture_in_file(void)
{
    captured = memfd_create("printed", 0);
    capture(dup(captured));
}

static void end_capture(void)
{
    fclose(stdout);
    stdout = real_stdout;
}

static void assert_captured(const char *wanted)
{
    end_capture();
    assert_true(pread(captured, text, sizeof text - 1, 0) >= 0);
    assert_string_equal(text, wanted);
}

static cl_kernel kernel_of(const char *body)
{
    char source[1024];
    snprintf(source, sizeof source, "kernel void k(void) { %s; }", body);
    return make_kernel(source);
}

static void run(cl_kernel kernel)
{
    assert_ok(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    assert_ok(clFinish(queue));
}

TEST(the_stream_can_still_become_wide_and_keeps_the_order)
{
    cl_kernel kernel = kernel_of("printf(\"caf\xc3\xa9 \")");
    capture_in_file();
    run(kernel);
    assert_int_equal(fwide(stdout, 0), 0);
    assert_true(wprintf(L"before ") > 0);
    run(kernel);
    assert_true(wprintf(L"after") > 0);
    assert_captured("caf\xc3\xa9 before caf\xc3\xa9 after");
}

TEST(the_stream_keeps_its_position_and_its_error_flag)
{
    cl_kernel kernel = kernel_of("printf(\"kernel \")");
    capture_in_file();
    fseek(stdout, 0, SEEK_SET);
    assert_int_equal(fgetc(stdout), EOF);
    printf("host ");
    run(kernel);
    assert_true(ferror(stdout));
    assert_int_equal(ftell(stdout), strlen("host kernel "));
    assert_captured("host kernel ");
}

TEST(the_message_of_a_failed_launch_reaches_a_wide_stream)
{
    cl_kernel kernel = kernel_of("__builtin_trap()");
    FILE *real_stderr = stderr;
    capture_in_file();
    stderr = stdout;
    fwide(stderr, 1);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    clFinish(queue);
    stderr = real_stderr;
    end_capture();
    assert_true(pread(captured, text, sizeof text - 1, 0) > 0);
    assert_non_null(strstr(text, "softcl: kernel k failed"));
}

TEST(a_stream_in_memory_gets_the_output)
{
    cl_kernel kernel = kernel_of("printf(\"kernel\")");
    char *narrow;
    wchar_t *wide;
    size_t length;
    real_stdout = stdout;
    stdout = open_memstream(&narrow, &length);
    printf("host ");
    run(kernel);
    end_capture();
    assert_string_equal(narrow, "host kernel");
    stdout = open_wmemstream(&wide, &length);
    run(kernel);
    end_capture();
    assert_int_equal(wcscmp(wide, L"kernel"), 0);
    free(narrow);
    free(wide);
}

TEST(the_waiting_thread_may_hold_the_streams_lock)
{
    cl_kernel kernel = kernel_of("printf(\"kernel \")");
    capture_in_file();
    flockfile(stdout);
    printf("before ");
    cl_event event;
    assert_ok(clEnqueueTask(queue, kernel, 0, NULL, &event));
    /* A thread that waited would run the kernel itself. */
    while (status_of(event) > CL_COMPLETE)
        usleep(1000);
    printf("after");
    funlockfile(stdout);
    assert_captured("before kernel after");
}

static int print_nothing(FILE *stream, const struct printf_info *info, const void *const *arguments)
{
    (void)stream, (void)info, (void)arguments;
    return 0;
}

static int take_nothing(const struct printf_info *info, size_t count, int *types, int *size)
{
    (void)info, (void)count, (void)types, (void)size;
    return 0;
}

TEST(rounding_errno_and_registered_conversions_change_nothing)
{
    cl_kernel kernel = kernel_of("printf(\"%.1f %.0e %o %m\", 0.21f, 2.5f, 9)");
    capture_in_file();
    fesetround(FE_UPWARD);
    assert_ok(register_printf_specifier('f', print_nothing, take_nothing));
    assert_ok(register_printf_specifier('o', print_nothing, take_nothing));
    /* The later launches are cheap, so this thread runs them. */
    for (int i = 0; i < 3; i++) {
        errno = ENOENT;
        run(kernel);
    }
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_captured("0.2 2e+00 11 %m0.2 2e+00 11 %m0.2 2e+00 11 %m");
}

TEST(a_conversion_that_does_not_fit_loses_nothing)
{
    cl_kernel kernel = kernel_of("printf(\"%d %.2f %s %v2d %d|\", 1.5f, -7, 12, (int3)(1, 2, 3), (float2)0.25f);"
                                 "printf(\"%y %n %*d %.*s %d 100%\", (global int *)0, -3, 4, 2, \"abc\")");
    capture_in_file();
    run(kernel);
    assert_captured("1.5 -7 12 1,2,3 0.25,0.25|%y %n 4   ab %d 100%");
}

static void *read_slowly(void *unused)
{
    ssize_t bytes;
    for (char *end = text; (bytes = read(captured, end, 4096)) != 0; usleep(200))
        end += bytes > 0 ? bytes : 0;
    return unused;
}

static void ignore(int number)
{
    (void)number;
}

static void assert_pipe_gets_everything(int flags)
{
    enum { HOST_BYTES = 100000, LINES = 20000 };
    cl_kernel kernel = kernel_of("for (int i = 0; i < 20000; i++) printf(\"%9d\\n\", i)");
    int ends[2];
    assert_ok(pipe(ends));
    assert_ok(fcntl(ends[1], F_SETFL, flags));
    captured = ends[0];
    capture(ends[1]);
    static char buffer[2 * HOST_BYTES];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    pthread_t reader;
    assert_ok(pthread_create(&reader, NULL, read_slowly, NULL));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    printf("%*s", HOST_BYTES, "");
    run(kernel);
    assert_false(ferror(stdout));
    end_capture();
    pthread_join(reader, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(strlen(text), HOST_BYTES + 10 * LINES);
    for (long i = 0; i < LINES; i++)
        assert_int_equal(strtol(text + HOST_BYTES + 10 * i, NULL, 10), i);
}

TEST(a_pipe_that_does_not_block_gets_everything)
{
    assert_pipe_gets_everything(O_NONBLOCK);
}

TEST(a_pipe_whose_writes_are_interrupted_gets_everything)
{
    assert_pipe_gets_everything(0);
}

TEST(a_pipe_that_nobody_reads_does_not_end_the_application)
{
    cl_kernel kernel = kernel_of("printf(\"kernel\")");
    int ends[2];
    assert_ok(pipe(ends));
    close(ends[0]);
    capture(ends[1]);
    for (int i = 0; i < 3; i++)
        run(kernel);
    assert_false(ferror(stdout));
    end_capture();
}
