/* Handles and memory that are given up too soon, or never. */
#include "tests/checker/host/case.h"

#include <sys/mman.h>
#include <unistd.h>

BUG(a_buffer_that_a_command_keeps_alive, "lifetime", "clEnqueueFillBuffer is given a memory object after")
{
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_event gate = new_user_event();
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, BYTES, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));      // here
    fill(queue, buffer, 0, BYTES, NULL); // here
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

BUG(an_event_in_a_wait_list, "lifetime", "is given an event after its last release")
{
    cl_event gate = new_user_event(), marked;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marked));
    OK(clReleaseEvent(marked));                               // here
    OK(clEnqueueMarkerWithWaitList(queue, 1, &marked, NULL)); // here
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

BUG(a_queue_that_an_event_keeps_alive, "lifetime", "clFinish is given a queue")
{
    cl_command_queue brief = clCreateCommandQueue(context, device, 0, NULL);
    OK(clEnqueueMarkerWithWaitList(brief, 0, NULL, new_event()));
    OK(clReleaseCommandQueue(brief)); // here
    OK(clFinish(brief));              // here
}

BUG(one_release_too_many, "lifetime", "clReleaseMemObject is given a memory object")
{
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    OK(clReleaseMemObject(buffer));                               // here
    REQUIRE(clReleaseMemObject(buffer) == CL_INVALID_MEM_OBJECT); // here
}

BUG(an_argument_that_has_died, "lifetime", "argument 0 (p) of kernel set has been released")
{
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_kernel kernel = prepare("set", 0);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    OK(clReleaseMemObject(buffer));                                         // here
    REQUIRE(clEnqueueTask(queue, kernel, ALONE) == CL_INVALID_KERNEL_ARGS); // here
}

CLEAN(handles_that_are_found_again)
{
    cl_context brief = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue owner = clCreateCommandQueue(brief, device, 0, NULL);
    cl_mem whole = clCreateBuffer(brief, 0, BYTES, NULL, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4}, NULL);
    OK(clReleaseContext(brief));
    OK(clReleaseMemObject(whole));
    OK(clRetainContext(brief));
    OK(clReleaseContext(brief));
    OK(clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&whole, NULL));
    fill(owner, whole, 0, BYTES, NULL);
    OK(clFinish(owner));
    OK(clReleaseMemObject(part));
    OK(clReleaseCommandQueue(owner));
}

static void CL_CALLBACK query_type(cl_event event, cl_int status, void *flag)
{
    cl_command_type type;
    OK(status | clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    *(atomic_bool *)flag = true;
}

CLEAN(a_callback_uses_its_released_event)
{
    atomic_bool has_run = false;
    cl_event gate = new_user_event(), marked;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marked));
    OK(clSetEventCallback(marked, CL_COMPLETE, query_type, &has_run));
    OK(clReleaseEvent(marked));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    while (!has_run)
        usleep(100);
}

BUG(svm_is_freed_before_its_launch_starts, "lifetime", "clSVMFree frees coarse-grained SVM")
{
    int *shared = clSVMAlloc(context, 0, BYTES, 0); // here
    cl_event gate = new_user_event();
    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    launch(queue, prepare("set", 1, shared), COUNT); // here
    clSVMFree(context, shared);                      // here
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

BUG(usm_is_freed_after_a_sleep, "lifetime", "clMemFreeINTEL frees device USM")
{
    int *shared = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
    OK(EXTENSION(clEnqueueMemFillINTEL)(queue, shared, "", 1, BYTES, ALONE)); // here
    OK(clFlush(queue));
    usleep(100000);
    OK(EXTENSION(clMemFreeINTEL)(context, shared)); // here
}

BUG(svm_is_freed_on_another_queue, "lifetime", "clEnqueueSVMFree frees")
{
    void *shared = clSVMAlloc(context, 0, BYTES, 0);
    OK(clEnqueueSVMMemFill(queue, shared, "", 1, BYTES, ALONE)); // here
    OK(clEnqueueSVMFree(other, 1, &shared, NULL, NULL, ALONE));  // here
}

static void CL_CALLBACK free_first(cl_command_queue on, cl_uint count, void **pointers, void *unused)
{
    (void)on, (void)count, (void)unused;
    clSVMFree(context, pointers[0]);
}

CLEAN(frees_that_wait)
{
    static int source[COUNT];
    for (int way = 0; way < 2; way++) {
        void *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
        OK(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, source, BYTES, ALONE));
        OK(clEnqueueSVMFree(queue, 1, &shared, way ? free_first : NULL, NULL, ALONE));
    }
    int *shared = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
    launch(queue, prepare("set", 1, shared), COUNT);
    OK(EXTENSION(clMemBlockingFreeINTEL)(context, shared));
}

BUG(lent_memory_is_unmapped, "lifetime", "CL_MEM_USE_HOST_PTR memory that the host has freed")
{
    void *lent = map_far_away();
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, lent); // here
    OK(clEnqueueMarkerWithWaitList(queue, ALONE));
    OK(clFinish(queue));
    munmap(lent, BYTES);
    fill(queue, buffer, 0, BYTES, NULL); // here
    REQUIRE(clFinish(queue) == CL_OUT_OF_RESOURCES);
    exit(0);
}

BUG(lent_memory_is_freed_before_the_wait, "lifetime", "CL_MEM_USE_HOST_PTR memory that the host has freed")
{
    void *lent = calloc(1, BYTES);
    fill(queue, new_buffer(CL_MEM_USE_HOST_PTR, BYTES, lent), 64, 64, NULL); // here
    OK(clFlush(queue));
    usleep(100000);
    free(lent);
    OK(clFinish(queue));
}

CLEAN(lent_memory_is_freed_after_the_wait)
{
    void *lent = calloc(1, BYTES);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, lent, NULL);
    fill(queue, buffer, 0, BYTES, NULL);
    OK(clFinish(queue));
    OK(clReleaseMemObject(buffer));
    free(lent);
}

BUG(each_place_that_leaks_is_named, "leak", "2 shared allocations were never freed: 20000 bytes, 20000 bytes")
{
    for (int i = 0; i < 2; i++)
        REQUIRE(clSVMAlloc(context, 0, BYTES, 0));                      // here
    REQUIRE(EXTENSION(clHostMemAllocINTEL)(context, NULL, 4, 0, NULL)); // here
    REQUIRE(clCreateBuffer(context, 0, 4, NULL, NULL));                 // here
    REQUIRE(clCreateBuffer(context, 0, 8, NULL, NULL));                 // here
    OK(clRetainKernel(prepare("set", 0)));                              // here
}

BUG(a_refusal_names_its_call, "refused-call", "clEnqueueFillBuffer: CL_INVALID_VALUE")
{
    REQUIRE(clEnqueueFillBuffer(queue, new_buffer(0, 4, NULL), "", 1, 0, 8, ALONE) == CL_INVALID_VALUE); // here
}
