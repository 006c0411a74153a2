/* An application for the debugging tools to work on. It launches each named kernel of a file on one queue.
 *
 *     host FILE OPTIONS GLOBAL LOCAL KERNEL...
 *
 * Each kernel takes a buffer of GLOBAL ints, which start as their indices. The file reaches the driver as a string,
 * or as a binary or SPIR-V if its name ends so. In the place of a kernel, "+handler" installs a handler for SIGSEGV,
 * "+block" blocks every signal, "+reopen" puts the file "own" in the place of the low descriptors, and "+crash" faults
 * in the application's own code.
 */
#include "runtime/base/opencl.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HANDLED = 42 };

static void handle(int number)
{
    (void)number;
    _exit(HANDLED);
}

static void block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void replace_descriptors(void)
{
    int own = open("own", O_RDWR | O_CREAT, 0600);
    if (own < 0)
        exit(EXIT_FAILURE);
    for (int number = STDERR_FILENO + 1; number < 64; number++)
        dup2(own, number);
}

static cl_program load(cl_context context, cl_device_id device, const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    size_t bytes = file ? fread(text, 1, sizeof text, file) : 0;
    const void *start = text;
    if (file)
        fclose(file);
    if (strstr(path, ".bin"))
        return clCreateProgramWithBinary(context, 1, &device, &bytes, (const unsigned char **)&start, NULL, NULL);
    if (strstr(path, ".spv"))
        return clCreateProgramWithIL(context, text, bytes, NULL);
    return clCreateProgramWithSource(context, 1, (const char **)&start, &bytes, NULL);
}

static void launch(cl_command_queue queue, cl_program program, const char *name, cl_mem buffer, const size_t sizes[2])
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_event event = NULL;
    cl_int status = 1, first = 0;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, sizes, sizes[1] ? sizes + 1 : NULL, 0, NULL, &event);
    clFinish(queue);
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    printf("%s: status %d, first %d\n", name, status, first);
    if (uselocale(NULL) != LC_GLOBAL_LOCALE)
        abort();
    fflush(stdout);
    clReleaseEvent(event);
    clReleaseKernel(kernel);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    if (argc < 5 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = load(context, device, argv[1]);
    if (clBuildProgram(program, 0, NULL, argv[2], NULL, NULL) != CL_SUCCESS)
        return 1;

    const size_t sizes[] = {strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10)};
    cl_int *data = calloc(sizes[0], sizeof *data);
    for (size_t i = 0; data && i < sizes[0]; i++)
        data[i] = (cl_int)i;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizes[0] * sizeof *data, data, NULL);
    free(data);
    for (char **name = argv + 5; *name; name++) {
        if (strcmp(*name, "+handler") == 0)
            signal(SIGSEGV, handle);
        else if (strcmp(*name, "+block") == 0)
            block_signals();
        else if (strcmp(*name, "+reopen") == 0)
            replace_descriptors();
        else if (strcmp(*name, "+crash") == 0)
            *(volatile int *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
        else
            launch(queue, program, *name, buffer, sizes);
    }
    clReleaseProgram(program);
    return 0;
}
