/* An application that knows nothing of softcl's build. It runs a kernel on the platform named softcl, and checks it.
 *
 *     program SHIFT [MODULE.spv]
 *
 * With a SHIFT of 1, the kernel writes past its buffer. */
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64 };

/* Its functions come from SLEEF. */
static const char *source = "kernel void k(global float *p, int shift)\n"
                            "{ int i = get_global_id(0); p[i + shift] = fmod(sin(i * 1e9), 0.75); }";

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "program: %s failed\n", what);
        exit(1);
    }
}

static cl_device_id find_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "softcl") == 0)
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    require(device != NULL, "finding softcl");
    return device;
}

static cl_program read_module(cl_context context, const char *path)
{
    static char module[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "opening the module");
    size_t bytes = fread(module, 1, sizeof module, file);
    fclose(file);
    return clCreateProgramWithIL(context, module, bytes, NULL);
}

int main(int argc, char **argv)
{
    require(argc > 1, "reading the arguments");
    cl_int shift = argv[1][0] == '1';
    cl_device_id device = find_device();
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program =
        argc > 2 ? read_module(context, argv[2]) : clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS, "the build");

    float results[ITEMS];
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof results, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clSetKernelArg(kernel, 1, sizeof shift, &shift);
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL) == CL_SUCCESS &&
                clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof results, results, 0, NULL, NULL) == CL_SUCCESS,
            "the launch");
    for (int i = 0; i + shift < ITEMS; i++)
        require(fabs(results[i + shift] - fmod(sin(i * 1e9), 0.75)) < 1e-6, "a result");
    printf("right on a %s\n", type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
