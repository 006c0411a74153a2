/* Fails each of the driver's allocations in turn, each in a new process, across all that an application does. Either a
 * call reports the shortage or the result is right; then every object dies, nothing has leaked, and the driver works.
 */
#include "runtime/base/opencl.h"
#include "tests/shortage/failing.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1 << 16, NEVER_REACHED = 77 };

typedef cl_int release_function(void *);

static struct kept {
    void *handle;
    release_function *release;
} kept[64];
static int kept_count;

static jmp_buf given_up;
static cl_int status;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static atomic_int callbacks_due;
static int *shared;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "%s (the status is %d)\n", what, status);
    _exit(1);
}

static void check(cl_int result)
{
    status = result;
    if (status == CL_SUCCESS)
        return;
    require(status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES ||
                status == CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "a call gave an error that is not a shortage");
    longjmp(given_up, 1);
}

static void *keep(void *handle, release_function *release)
{
    require((handle != NULL) == (status == CL_SUCCESS), "a handle and its status disagree");
    check(status);
    kept[kept_count++] = (struct kept){handle, release};
    return handle;
}

#define KEEP(kind, call) keep(call, (release_function *)clRelease##kind)

static void count_death(cl_context dead, void *unused)
{
    (void)dead, (void)unused;
    callbacks_due--;
}

static void count_event(cl_event event, cl_int reached, void *unused)
{
    (void)event, (void)reached, (void)unused;
    callbacks_due--;
}

static void open_device(void)
{
    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    context = KEEP(Context, clCreateContext(properties, 1, &device, NULL, NULL, &status));
    check(clSetContextDestructorCallback(context, count_death, NULL));
    callbacks_due++;
    queue =
        KEEP(CommandQueue, clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){0}, &status));
}

static cl_kernel build(void)
{
    const char *texts[] = {"#include \"one.h\"\n"
                           "kernel void k(global int *p, local int *l) {"
                           "    l[get_local_id(0)] = ONE; barrier(CLK_LOCAL_MEM_FENCE); p[get_global_id(0)] += l[0];"
                           "    if (get_global_id(0) == 0) printf(\"%s\", \"\");"
                           "}",
                           "#define ONE VALUE"};
    cl_program source = KEEP(Program, clCreateProgramWithSource(context, 1, &texts[0], NULL, &status));
    cl_program header = KEEP(Program, clCreateProgramWithSource(context, 1, &texts[1], NULL, &status));
    check(clCompileProgram(source, 0, NULL, "-D VALUE=1", 1, &header, (const char *[]){"one.h"}, NULL, NULL));
    cl_program linked = KEEP(Program, clLinkProgram(context, 0, NULL, "", 1, &source, NULL, NULL, &status));
    static unsigned char binary[1 << 16];
    const unsigned char *binaries[] = {binary};
    size_t bytes;
    check(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binaries, (void *)binaries, NULL));
    cl_program loaded = KEEP(Program, clCreateProgramWithBinary(context, 1, &device, &bytes, binaries, NULL, &status));
    check(clBuildProgram(loaded, 0, NULL, "", NULL, NULL));
    return KEEP(Kernel, clCreateKernel(loaded, "k", &status));
}

static void launch(cl_kernel kernel, cl_mem buffer)
{
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    check(clSetKernelArg(kernel, 1, 64 * sizeof(int), NULL));
    cl_event filled;
    status = clEnqueueFillBuffer(queue, buffer, &(int){5}, sizeof(int), 0, ITEMS * sizeof(int), 0, NULL, &filled);
    KEEP(Event, status ? NULL : filled);
    check(clSetEventCallback(filled, CL_COMPLETE, count_event, NULL));
    callbacks_due++;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){64}, 2,
                                 (cl_event[]){filled, filled}, NULL));
}

static void replay(cl_kernel kernel)
{
    const cl_properties changeable[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    cl_command_buffer_khr commands = KEEP(CommandBufferKHR, clCreateCommandBufferKHR(1, &queue, changeable, &status));
    struct scl_dispatch_config config = {.global_work_size = &(size_t){ITEMS}};
    check(clCommandNDRangeKernelKHR(commands, NULL, (cl_properties[]){0}, kernel, 1, NULL, &(size_t){64}, &(size_t){64},
                                    0, NULL, NULL, &config.command));
    check(
        clCommandSVMMemFillKHR(commands, NULL, NULL, shared, &(int){9}, sizeof(int), sizeof(int), 0, NULL, NULL, NULL));
    check(clFinalizeCommandBufferKHR(commands));
    check(clUpdateMutableCommandsKHR(commands, 1, &(cl_uint){0}, (const void *[]){&config}));
    check(clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, NULL));

    const cl_properties binary[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    cl_semaphore_khr semaphore = KEEP(SemaphoreKHR, clCreateSemaphoreWithPropertiesKHR(context, binary, &status));
    check(clEnqueueSignalSemaphoresKHR(queue, 1, &semaphore, NULL, 0, NULL, NULL));
    check(clEnqueueWaitSemaphoresKHR(queue, 1, &semaphore, NULL, 0, NULL, NULL));
}

static void work(void)
{
    open_device();
    cl_kernel kernel = build();
    cl_mem buffer = KEEP(MemObject, clCreateBuffer(context, 0, 4 << 20, NULL, &status));
    KEEP(MemObject, clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 4, 4, 0, NULL, &status));
    KEEP(MemObject, clCreatePipe(context, 0, 4, 4, NULL, &status));
    KEEP(Sampler, clCreateSampler(context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status));
    shared = clSharedMemAllocINTEL(context, NULL, NULL, sizeof *shared, 0, &status);
    check(status);
    launch(kernel, buffer);
    replay(kernel);
    int *words =
        clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, ITEMS * sizeof(int), 0, NULL, NULL, &status);
    check(status);
    check(clFinish(queue));
    require(words[0] == 7 && words[ITEMS - 1] == 7 && *shared == 9, "no call failed, but the result is wrong");
    check(clEnqueueUnmapMemObject(queue, buffer, words, 0, NULL, NULL));
}

/* It calls each release function through one type. */
__attribute__((no_sanitize("function"))) static bool try_work(void)
{
    shared = NULL;
    volatile bool succeeded = false;
    if (!setjmp(given_up)) {
        work();
        succeeded = true;
    }
    if (shared)
        require(clMemBlockingFreeINTEL(context, shared) == CL_SUCCESS, "freeing failed");
    while (kept_count > 0) {
        const struct kept *last = &kept[--kept_count];
        require(last->release(last->handle) == CL_SUCCESS, "a release failed");
    }
    /* Everything holds the context, so if anything was forgotten this waits until the alarm. */
    while (callbacks_due > 0)
        usleep(200);
    return succeeded;
}

static int run(long number)
{
    alarm(60);
    fail_allocation(number);
    bool succeeded = try_work(), was_reached = has_failed();
    fail_allocation(0);
    /* The platform is made only once. */
    cl_uint platforms;
    require(succeeded || (was_reached && (clGetPlatformIDs(0, NULL, &platforms) != CL_SUCCESS || try_work())),
            "the driver does not recover");
    return was_reached ? 0 : NEVER_REACHED;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return run(strtol(argv[1], NULL, 10));
    /* The first turn fails nothing, and fills the cache. */
    for (long number = 0;; number++) {
        pid_t child = fork();
        if (child == 0)
            exit(run(number));
        int ending;
        require(waitpid(child, &ending, 0) == child, "there is no child");
        if (WIFEXITED(ending) && WEXITSTATUS(ending) == NEVER_REACHED) {
            printf("Each of %ld allocations has failed.\n", number - 1);
            return number < 100;
        }
        if (ending != 0) {
            printf("Failed with wait status %#x; to repeat: %s %ld\n", ending, argv[0], number);
            return 1;
        }
    }
}
