/* What the benchmarks share. */
#include "benchmarks/host.h"

#include <string.h>

void check(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "A call failed with %d, or gave a wrong result. SOFTCL_LOG=error says more.\n", status);
    exit(1);
}

void *made(void *object)
{
    check(object == NULL);
    return object;
}

struct host open_host(void)
{
    struct host host;
    check(clGetPlatformIDs(1, &host.platform, NULL));
    check(clGetDeviceIDs(host.platform, CL_DEVICE_TYPE_ALL, 1, &host.device, NULL));
    host.context = made(clCreateContext(NULL, 1, &host.device, NULL, NULL, NULL));
    host.queue = made(clCreateCommandQueue(host.context, host.device, 0, NULL));
    return host;
}

void close_host(struct host host)
{
    check(clReleaseCommandQueue(host.queue));
    check(clReleaseContext(host.context));
}

cl_kernel build_kernel(struct host host, const char *source, const char *options, const char *name)
{
    cl_program program = made(clCreateProgramWithSource(host.context, 1, &source, NULL, NULL));
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = made(clCreateKernel(program, name, NULL));
    check(clReleaseProgram(program));
    return kernel;
}

cl_kernel build_adder(struct host host, unsigned addend)
{
    char source[128];
    snprintf(source, sizeof source, "kernel void add(global uint *p) { p[get_global_id(0)] += %uu; }", addend);
    return build_kernel(host, source, "", "add");
}

void enqueue_over(struct host host, cl_kernel kernel, cl_mem buffer, size_t items)
{
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    check(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

cl_mem make_zeros(struct host host, size_t words)
{
    cl_mem buffer = made(clCreateBuffer(host.context, 0, words * sizeof(cl_uint), NULL, NULL));
    check(clEnqueueFillBuffer(host.queue, buffer, "", 1, 0, words * sizeof(cl_uint), 0, NULL, NULL));
    return buffer;
}

cl_uint first_word(struct host host, cl_mem buffer)
{
    cl_uint word;
    check(clEnqueueReadBuffer(host.queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    return word;
}

long process_figure(const char *label)
{
    FILE *file = made(fopen("/proc/self/status", "re"));
    long figure = -1;
    for (char line[256]; figure < 0 && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            figure = strtol(line + strlen(label), NULL, 10);
    fclose(file);
    return figure;
}
