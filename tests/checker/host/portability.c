/* What works here, but need not elsewhere. */
#include "tests/checker/host/case.h"

BUG(a_wait_across_queues_without_a_flush, "portability", "clFinish waits for a command whose queue nothing has flushed")
{
    cl_event *filled = new_event();
    fill(other, new_buffer(0, 4, NULL), 0, 4, filled); // here
    OK(clEnqueueMarkerWithWaitList(queue, 1, filled, NULL));
    OK(clFinish(queue)); // here
}

CLEAN(a_wait_flushes_the_queues_of_its_events)
{
    cl_event *events[] = {new_event(), new_event()};
    fill(other, new_buffer(0, 4, NULL), 0, 4, events[0]);
    OK(clEnqueueMarkerWithWaitList(queue, 1, events[0], events[1]));
    OK(clWaitForEvents(2, (cl_event[]){*events[1], *events[0]}));
}

BUG(polling_without_a_flush, "portability", "clGetEventInfo waits for a command")
{
    cl_event gate = new_user_event(), *marked = new_event();
    cl_int status;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, marked)); // here
    OK(clGetEventInfo(*marked, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    poll_until_complete(*marked); // here
}

BUG(pinned_memory_that_is_mapped_for_reading, "portability", "writes pinned memory through a map for reading")
{
    cl_mem pinned = new_buffer(CL_MEM_ALLOC_HOST_PTR, 4, NULL);
    int *count = map(pinned, CL_MAP_READ, 0, 4);                                         // here
    OK(clEnqueueReadBuffer(queue, new_buffer(0, 4, NULL), CL_TRUE, 0, 4, count, ALONE)); // here
    REQUIRE(*count == 0);
}

static void build(const char *source, size_t length)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, &length, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clReleaseProgram(program));
}

BUG(empty_assembly, "portability", "inline assembly is not supported")
{
    build("kernel void k(global int *p) { __asm__ volatile(\"\" ::: \"memory\"); *p = 1; }", 0); // here
}

BUG(a_chained_comparison, "portability", "chained comparison")
{
    build("kernel void k(global int *p) { p[0] = p[1] < p[2] < p[3]; }", 0); // here
}

BUG(recursion_in_a_tail_call, "portability", "a stricter driver would refuse")
{
    build("int f(int a, int b) { return b ? f(b, a % b) : a; } kernel void k(global int *p) { *p = f(p[1], p[2]); }",
          0);
}

BUG(a_length_that_goes_past_the_source, "portability", "goes on past a NUL")
{
    static const char source[] = "kernel void k(global int *p) { *p = 1; }\0 junk";
    build(source, sizeof source - 1); // here
}

BUG(argument_names_without_the_option, "portability", "-cl-kernel-arg-info")
{
    char name[8];
    OK(clGetKernelArgInfo(prepare("set", 0), 0, CL_KERNEL_ARG_NAME, sizeof name, name, NULL)); // here
}
