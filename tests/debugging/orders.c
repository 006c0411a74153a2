/* Prints what the driver chose where it is free to: the order of commands in each kind of queue, and a fresh buffer's
 * first bytes. Last, it polls a command for which it never waits. */
#include "runtime/base/opencl.h"

#include <sched.h>
#include <stdio.h>

static void CL_CALLBACK print_digit(void *digit)
{
    putchar(*(char *)digit);
}

static void print_order(cl_command_queue queue)
{
    for (int digit = '0'; digit < '8'; digit++)
        clEnqueueNativeKernel(queue, print_digit, &(char){(char)digit}, 1, 0, NULL, NULL, 0, NULL, NULL);
    clFinish(queue);
    putchar('\n');
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    print_order(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL));
    print_order(queue);

    cl_ulong fresh = 0;
    cl_mem buffer = clCreateBuffer(context, 0, sizeof fresh, NULL, NULL);
    cl_event event;
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof fresh, &fresh, 0, NULL, &event);
    clFlush(queue);
    cl_int status = CL_QUEUED;
    while (status > CL_COMPLETE &&
           !clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL))
        sched_yield();
    printf("%llx\n%s\n", (unsigned long long)fresh, status == CL_COMPLETE ? "complete" : "failed");
    return 0;
}
