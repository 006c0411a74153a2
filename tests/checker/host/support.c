/* The device, the kernels, and the objects to release. */
#include "tests/checker/host/support.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

static const char *source =
    "kernel void set(global int *p) { p[get_global_id(0)] = 7; }\n"
    "kernel void bump(global int *p) { p[get_global_id(0)] += 1; }\n"
    "kernel void bump_bytes(global char *p) { p[get_global_id(0)] += 1; }\n"
    "kernel void copy(global int *to, global int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }\n"
    "kernel void set_even(global int *p) { p[2 * get_global_id(0)] = 7; }\n"
    "kernel void set_odd(global int *p) { p[2 * get_global_id(0) + 1] = 7; }\n"
    "kernel void count(global int *p) { atomic_inc(p); }\n"
    "kernel void follow(global ulong *p) { ((global int *)*p)[get_global_id(0)] += 1; }\n"
    "kernel void paint(write_only image1d_buffer_t p) { write_imagei(p, (int)get_global_id(0), (int4)7); }\n"
    "kernel void stride(global int *to, global int *from, int4 at)\n"
    "{ int i = get_global_id(0); to[at.x + i * at.y] = from[at.z + i * at.w]; }\n";

enum { MOST_KEPT = 1024 };

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue, other, loose;

static cl_program program;
static struct kept {
    enum kind { MEMORY, EVENT, KERNEL, SEMAPHORE, COMMAND_BUFFER, SVM, USM } kind;
    union {
        void *handle;
        cl_event event;
    };
} kept[MOST_KEPT];
static atomic_size_t kept_count;

void give_up(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s, line %d: failed: %s\n", file, line, text);
    exit(1);
}

static struct kept *add(enum kind kind, void *handle)
{
    size_t place = kept_count++;
    REQUIRE(place < MOST_KEPT && (handle || kind == EVENT));
    kept[place] = (struct kept){kind, {handle}};
    return &kept[place];
}

void open_device(void)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    other = clCreateCommandQueue(context, device, 0, NULL);
    loose = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    REQUIRE(queue && other && loose);
    program = NULL;
    kept_count = 0;
}

static void release(struct kept object)
{
    if (object.kind == SVM)
        clSVMFree(context, object.handle);
    else
        OK(object.kind == MEMORY      ? clReleaseMemObject(object.handle)
           : object.kind == EVENT     ? clReleaseEvent(object.event)
           : object.kind == KERNEL    ? clReleaseKernel(object.handle)
           : object.kind == SEMAPHORE ? EXTENSION(clReleaseSemaphoreKHR)(object.handle)
           : object.kind == USM       ? EXTENSION(clMemFreeINTEL)(context, object.handle)
                                      : EXTENSION(clReleaseCommandBufferKHR)(object.handle));
}

void close_device(void)
{
    const cl_command_queue queues[] = {queue, other, loose};
    for (size_t i = 0; i < 3; i++)
        OK(clFlush(queues[i]));
    for (size_t i = 0; i < 3; i++) {
        OK(clFinish(queues[i]));
        OK(clReleaseCommandQueue(queues[i]));
    }
    while (kept_count)
        release(kept[--kept_count]);
    if (program)
        OK(clReleaseProgram(program));
    OK(clReleaseContext(context));
}

cl_mem keep(cl_mem memory)
{
    return add(MEMORY, memory)->handle;
}

cl_event *new_event(void)
{
    return &add(EVENT, NULL)->event;
}

cl_mem new_buffer(cl_mem_flags flags, size_t bytes, void *data)
{
    void *zeros = flags ? NULL : calloc(1, bytes);
    cl_mem buffer = clCreateBuffer(context, flags ? flags : CL_MEM_COPY_HOST_PTR, bytes, flags ? data : zeros, NULL);
    free(zeros);
    return keep(buffer);
}

cl_mem new_sub_buffer(cl_mem buffer, size_t offset, size_t bytes)
{
    return keep(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){offset, bytes}, NULL));
}

cl_event new_user_event(void)
{
    return add(EVENT, clCreateUserEvent(context, NULL))->event;
}

cl_semaphore_khr new_semaphore(void)
{
    const cl_semaphore_properties_khr properties[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    return add(SEMAPHORE, EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, properties, NULL))->handle;
}

cl_command_buffer_khr new_command_buffer(cl_command_queue on)
{
    return add(COMMAND_BUFFER, EXTENSION(clCreateCommandBufferKHR)(1, &on, NULL, NULL))->handle;
}

static bool is_memory_object(const void *handle)
{
    for (size_t i = kept_count; i-- > 0;)
        if (kept[i].handle == handle)
            return kept[i].kind == MEMORY;
    return false;
}

cl_kernel prepare(const char *name, cl_uint count, ...)
{
    if (!program) {
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    }
    cl_kernel kernel = add(KERNEL, clCreateKernel(program, name, NULL))->handle;
    va_list arguments;
    va_start(arguments, count);
    for (cl_uint i = 0; i < count; i++) {
        void *argument = va_arg(arguments, void *);
        OK(is_memory_object(argument) ? clSetKernelArg(kernel, i, sizeof argument, (const void *)&argument)
                                      : clSetKernelArgSVMPointer(kernel, i, argument));
    }
    va_end(arguments);
    return kernel;
}

void launch(cl_command_queue on, cl_kernel kernel, size_t items)
{
    OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, ALONE));
}

void fill(cl_command_queue on, cl_mem buffer, size_t offset, size_t bytes, cl_event *event_out)
{
    OK(clEnqueueFillBuffer(on, buffer, "\1", 1, offset, bytes, 0, NULL, event_out));
}

int *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes)
{
    int *pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, bytes, ALONE, NULL);
    REQUIRE(pointer);
    return pointer;
}

void unmap(cl_mem buffer, void *pointer)
{
    OK(clEnqueueUnmapMemObject(queue, buffer, pointer, ALONE));
}

int first_of(cl_mem buffer)
{
    int value;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, ALONE));
    return value;
}

int *new_unset_svm(cl_svm_mem_flags flags)
{
    return add(SVM, clSVMAlloc(context, flags, BYTES, 0))->handle;
}

int *new_svm(cl_svm_mem_flags flags)
{
    int *pointer = new_unset_svm(flags);
    OK(clEnqueueSVMMemFill(queue, pointer, "", 1, BYTES, ALONE));
    OK(clFinish(queue));
    return pointer;
}

int *new_usm(cl_unified_shared_memory_type_intel type)
{
    return add(USM, type == CL_MEM_TYPE_HOST_INTEL ? EXTENSION(clHostMemAllocINTEL)(context, NULL, BYTES, 0, NULL)
                    : type == CL_MEM_TYPE_DEVICE_INTEL
                        ? EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL)
                        : EXTENSION(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL))
        ->handle;
}

void *map_far_away(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *start = mmap((void *)((uintptr_t)1 << 30), BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(start != MAP_FAILED);
    return start;
}

void poll_until_complete(cl_event event)
{
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE; sched_yield())
        OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    *(atomic_bool *)flag = true;
}

void await_callback(cl_event event)
{
    atomic_bool is_complete = false;
    OK(clSetEventCallback(event, CL_COMPLETE, raise_flag, &is_complete));
    while (!is_complete)
        sched_yield();
}

void use(int value)
{
    static volatile int sink;
    sink = value;
    (void)sink;
}
