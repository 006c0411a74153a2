/* A correct application, for AddressSanitizer and Valgrind to find nothing in. Given an argument it leaks, which shows
 * that they are looking. */
#include "runtime/base/opencl.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ITEMS = 1 << 12, GROUP = 64 };

static const char *source = "kernel void k(global float *p, local float *l) {"
                            "    l[get_local_id(0)] = erfc((float)get_local_id(0) * 100 + 100) + 1;"
                            "    barrier(CLK_LOCAL_MEM_FENCE);"
                            "    p[get_global_id(0)] += l[get_local_size(0) - 1 - get_local_id(0)];"
                            "    if (get_global_id(0) == 0) printf(\"%g\\n\", *p);"
                            "}";

static cl_device_id device;
static cl_context context;

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "a call failed with %d, or a result is wrong\n", status);
        _Exit(2);
    }
}

static void ignore(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

static void *compute(void *program)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(float), NULL, NULL);
    check(clEnqueueFillBuffer(queue, buffer, &(float){1}, sizeof(float), 0, ITEMS * sizeof(float), 0, NULL, NULL));
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    check(clSetKernelArg(kernel, 1, GROUP * sizeof(float), NULL));
    cl_event event;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0, NULL, &event));
    check(clSetEventCallback(event, CL_COMPLETE, ignore, NULL));
    float *results = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, ITEMS * sizeof(float), 0);
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, ITEMS * sizeof(float), results, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++)
        check(results[i] != 2);
    clSVMFree(context, results);
    check(clReleaseEvent(event) | clReleaseMemObject(buffer) | clReleaseKernel(kernel) | clReleaseCommandQueue(queue));
    return NULL;
}

static void fail_to_build(const char *text)
{
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_BUILD_PROGRAM_FAILURE);
    check(clReleaseProgram(program));
}

static void ignore_build(cl_program program, void *unused)
{
    (void)program, (void)unused;
}

/* The process ends while the compiler is at work, as it also does when a kernel has just become hot. */
static void leave_a_build_running(void)
{
    const char *text = "#define A(x) x x x x x x x x x x x x x x x x\nkernel void k(global int *p) { A(A(A(++*p; ++*p; "
                       "++*p; ++*p;))) }";
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", ignore_build, NULL));
    usleep(15000);
    check(clReleaseProgram(program));
}

static void *leak(void *unused)
{
    void *volatile lost = malloc(4321); // NOLINT(clang-analyzer-deadcode.DeadStores)
    (void)lost;
    return unused; // NOLINT(clang-analyzer-unix.Malloc): that is its purpose.
}

static void run_on_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    check(pthread_create(&thread, NULL, function, argument) || pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
    (void)argv;
    cl_platform_id platform;
    cl_ulong cache_bytes;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    check(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache_bytes, &cache_bytes, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    compute(program);
    run_on_thread(compute, program);
    fail_to_build("kernel oops");
    if (argc > 1)
        run_on_thread(leak, NULL);
    leave_a_build_running();
    check(clReleaseProgram(program) | clReleaseContext(context));
    return 0;
}
