/* Runs the API tests of one program, each in a child process. */
#include "tests/api/support.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 128, TEST_SECONDS = 120 };

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_int status;
cl_ulong answer;

static struct test {
    const char *name;
    void (*function)(void);
    const char *const *environment;
} tests[MAX_TESTS];
static int test_count;

static int real_stderr, capture_file;
static char captured[1 << 16], *at_startup;

void add_test(const char *name, void (*function)(void), const char *const *environment)
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = (struct test){name, function, environment};
}

/* By its descriptor, since a worker may be using the stream. */
void capture_log(void)
{
    real_stderr = dup(STDERR_FILENO);
    capture_file = memfd_create("log", 0);
    if (real_stderr < 0 || capture_file < 0)
        abort();
    dup2(capture_file, STDERR_FILENO);
}

static void end_capture(void)
{
    dup2(real_stderr, STDERR_FILENO);
    ssize_t bytes = pread(capture_file, captured, sizeof captured - 1, 0);
    captured[bytes > 0 ? bytes : 0] = '\0';
    close(capture_file);
    close(real_stderr);
}

void expect_refusal(cl_int result, cl_int code, const char *reason, const char *call, const char *file, int line)
{
    end_capture();
    if (result == code && strstr(captured, reason))
        return;
    print_error("%s\nreturned %d and logged \"%s\", not %d with \"%s\"\n", call, result, captured, code, reason);
    _fail(file, line);
}

const char *startup_log(void)
{
    return at_startup;
}

cl_ulong checked_answer(cl_int result)
{
    assert_ok(result);
    return answer;
}

static void *made(void *object)
{
    assert_ok(status);
    assert_non_null(object);
    return object;
}

void *extension_function(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    assert_non_null(function);
    return function;
}

cl_mem make_buffer(cl_mem_flags flags, size_t bytes, void *data)
{
    return made(clCreateBuffer(context, flags, bytes, data, &status));
}

cl_mem make_sub_buffer(cl_mem buffer, cl_mem_flags flags, size_t offset, size_t bytes)
{
    cl_buffer_region region = {offset, bytes};
    return made(clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
}

cl_mem make_image(cl_mem_flags flags, cl_image_format format, cl_image_desc shape, void *data)
{
    return made(clCreateImage(context, flags, &format, &shape, data, &status));
}

cl_command_queue make_queue(cl_command_queue_properties mode)
{
    return made(clCreateCommandQueue(context, device, mode, &status));
}

cl_event make_user_event(void)
{
    return made(clCreateUserEvent(context, &status));
}

cl_program make_program(const char *source)
{
    return made(clCreateProgramWithSource(context, 1, &source, NULL, &status));
}

void assert_build_fails(cl_program program, const char *options, const char *reason)
{
    assert_refused(CL_BUILD_PROGRAM_FAILURE, reason, clBuildProgram(program, 0, NULL, options, NULL, NULL));
    static char log[1 << 20];
    assert_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, reason));
}

void cap_memory(size_t bytes)
{
    FILE *sizes = fopen("/proc/self/statm", "re");
    char pages[64] = "";
    bool has_pages = sizes && fgets(pages, sizeof pages, sizes);
    assert_true(sizes && fclose(sizes) == 0 && has_pages);
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_AS, &limit));
    limit.rlim_cur = bytes == SIZE_MAX ? limit.rlim_max : strtoul(pages, NULL, 10) * getpagesize() + bytes;
    assert_ok(setrlimit(RLIMIT_AS, &limit));
}

cl_kernel make_kernel(const char *source)
{
    return make_kernel_with("", source);
}

cl_kernel make_kernel_with(const char *options, const char *source)
{
    cl_program program = make_program(source);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        char log[4096] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail_msg("%s", log);
    }
    cl_kernel kernel = made(clCreateKernel(program, "k", &status));
    assert_ok(clReleaseProgram(program));
    return kernel;
}

void read_buffer(cl_mem buffer, size_t bytes, void *data)
{
    assert_ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

void *map_buffer(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes)
{
    return made(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, bytes, 0, NULL, NULL, &status));
}

void unmap(cl_mem memory, void *pointer)
{
    assert_ok(clEnqueueUnmapMemObject(queue, memory, pointer, 0, NULL, NULL));
    assert_ok(clFinish(queue));
}

void launch_on(cl_kernel kernel, cl_mem buffer, size_t items)
{
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
}

int result_of(cl_program program, const char *name)
{
    int word = 0;
    cl_kernel kernel = made(clCreateKernel(program, name, &status));
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof word, &word);
    launch_on(kernel, buffer, 1);
    read_buffer(buffer, sizeof word, &word);
    assert_ok(clReleaseKernel(kernel));
    return word;
}

cl_int status_of(cl_event event)
{
    return (cl_int)NUMBER(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void await_count(atomic_int *counter, int count)
{
    while (*counter < count)
        usleep(100);
    assert_int_equal(*counter, count);
}

unsigned random_below(unsigned limit)
{
    static _Thread_local unsigned short state[3] = {1, 2, 3};
    return (unsigned)nrand48(state) % limit;
}

static void open_and_run(void **state)
{
    const struct test *test = *state;
    capture_log();
    cl_int found = clGetPlatformIDs(1, &platform, NULL);
    if (found == CL_SUCCESS)
        found = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    end_capture();
    at_startup = strdup(captured);
    assert_ok(found);
    context = made(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    queue = make_queue(0);
    test->function();
}

static bool passes(struct test *test)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        for (const char *const *setting = test->environment; *setting; setting++)
            putenv((char *)*setting);
        alarm(TEST_SECONDS);
        const struct CMUnitTest group[] = {{test->name, open_and_run, .initial_state = test}};
        exit(cmocka_run_group_tests(group, NULL, NULL));
    }
    int ending = -1;
    if (child > 0 && waitpid(child, &ending, 0) == child && WIFSIGNALED(ending))
        fprintf(stderr, "%s ended with signal %d\n", test->name, WTERMSIG(ending));
    return ending == 0;
}

int main(int argc, char **argv)
{
    const char *skipped = getenv("SKIPPED_TESTS"); /* The names of those that an emulator cannot run. */
    int run = 0, failed = 0;
    for (struct test *test = tests; test < tests + test_count; test++) {
        if (skipped && strstr(skipped, test->name)) {
            printf("%s is skipped\n", test->name);
        } else if (argc < 2 || !strcmp(argv[1], test->name)) {
            run++;
            failed += !passes(test);
        }
    }
    printf("%d of %d failed\n", failed, run);
    return failed > 0 || run == 0;
}
