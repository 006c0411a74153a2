/* Commands that nothing orders, and each way to order them. */
#include "tests/checker/host/case.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define RECORD(name, commands, ...) OK(EXTENSION(clCommand##name##KHR)(commands, NULL, NULL, __VA_ARGS__, NULL))

BUG(a_launch_that_has_long_ended_still_races, "command-race", "clEnqueueFillBuffer races with kernel bump")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);       // here
    launch(queue, prepare("bump", 1, buffer), COUNT); // here
    OK(clFlush(queue));
    usleep(200000);
    fill(other, buffer, BYTES - 1, 1, NULL); // here
}

BUG(a_wait_that_comes_after_the_enqueuing_orders_nothing, "command-race", "bytes 8 to 15 of a buffer")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_event gate = new_user_event();
    OK(clEnqueueFillBuffer(other, buffer, "", 1, 8, 16, 1, &gate, NULL)); // here
    fill(queue, buffer, 0, 16, NULL);                                     // here
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

CLEAN(a_user_event_carries_what_the_host_had_waited_for)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_event gate = new_user_event();
    OK(clEnqueueFillBuffer(other, buffer, "", 1, 8, 16, 1, &gate, NULL));
    fill(queue, buffer, 0, 16, NULL);
    OK(clFinish(queue));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

CLEAN(interleaved_elements_do_not_race)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    launch(queue, prepare("set_even", 1, buffer), COUNT / 2);
    launch(other, prepare("set_odd", 1, buffer), COUNT / 2);
}

CLEAN(sub_buffers_that_overlap_only_where_nothing_is_touched)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    launch(loose, prepare("set", 1, new_sub_buffer(buffer, 0, 8192)), 256);
    launch(loose, prepare("set", 1, new_sub_buffer(buffer, 1024, 8192)), 256);
}

BUG(a_sub_buffer_races_with_its_parent, "command-race", "bytes 1024 to 1027 of a buffer")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    launch(loose, prepare("set", 1, buffer), 257);                             // here
    launch(loose, prepare("set", 1, new_sub_buffer(buffer, 1024, 8192)), 256); // here
}

static void copy_columns(cl_mem to, size_t first, size_t count)
{
    const size_t origin[] = {first, 0, 0}, region[] = {count, 10, 2};
    OK(clEnqueueCopyBufferRect(loose, new_buffer(0, BYTES, NULL), to, origin, origin, region, 100, 2000, 100, 2000,
                               ALONE));
}

CLEAN(rectangles_side_by_side)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    copy_columns(buffer, 0, 50);
    copy_columns(buffer, 50, 50);
}

BUG(rectangles_that_share_a_column, "command-race", "bytes 50 to 50")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    copy_columns(buffer, 0, 51);  // here
    copy_columns(buffer, 50, 50); // here
}

BUG(an_image_races_with_the_buffer_that_it_is_made_from, "command-race", "races with kernel paint")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, COUNT, .buffer = buffer};
    cl_mem image = keep(clCreateImage(context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, &shape, NULL, NULL));
    launch(other, prepare("paint", 1, image), COUNT); // here
    use(first_of(buffer));                            // here
}

BUG(svm_that_a_kernel_reaches_through_a_pointer, "command-race", "of coarse-grained SVM")
{
    int *shared = new_svm(0);
    cl_kernel kernel = prepare("follow", 1, new_buffer(CL_MEM_COPY_HOST_PTR, sizeof shared, (void *)&shared));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, (const void *)&shared));
    launch(queue, kernel, COUNT);                                // here
    OK(clEnqueueSVMMemFill(other, shared + 9, "", 1, 4, ALONE)); // here
}

BUG(svm_races_with_a_buffer_that_uses_it, "command-race", "of fine-grained SVM")
{
    int *shared = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    launch(queue, prepare("bump", 1, shared), COUNT);                           // here
    fill(other, new_buffer(CL_MEM_USE_HOST_PTR, 64, shared + 64), 0, 64, NULL); // here
}

BUG(usm_is_copied_while_a_kernel_sets_it, "command-race", "of device USM")
{
    static int result[COUNT];
    int *shared = new_usm(CL_MEM_TYPE_DEVICE_INTEL);
    launch(loose, prepare("set", 1, shared), COUNT);                                   // here
    OK(EXTENSION(clEnqueueMemcpyINTEL)(loose, CL_TRUE, result, shared, BYTES, ALONE)); // here
}

BUG(two_transfers_meet_in_the_hosts_memory, "command-race", "of the host's memory")
{
    static int staging[COUNT];
    OK(clEnqueueReadBuffer(queue, new_buffer(0, BYTES, NULL), CL_FALSE, 0, BYTES, staging, ALONE));  // here
    OK(clEnqueueWriteBuffer(other, new_buffer(0, BYTES, NULL), CL_FALSE, 0, BYTES, staging, ALONE)); // here
}

BUG(an_unmap_on_another_queue, "command-race", "races with clEnqueueUnmapMemObject")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    unmap(buffer, map(buffer, CL_MAP_WRITE, 0, BYTES)); // here
    OK(clFlush(queue));
    usleep(200000);
    launch(other, prepare("bump", 1, buffer), COUNT); // here
}

static void launch_with_variable(cl_command_queue first, cl_command_queue second)
{
    const char *source = "global int total; kernel void add(void) { total++; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    launch(first, kernel, 1);
    launch(second, kernel, 1);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    usleep(100000);
}

BUG(two_launches_share_a_variable, "command-race", "4 bytes of a variable of the program")
{
    launch_with_variable(queue, other); // here
}

CLEAN(two_programs_have_a_variable_each)
{
    launch_with_variable(queue, queue);
    launch_with_variable(other, other);
}

CLEAN(atomic_operations_of_two_launches)
{
    cl_kernel kernel = prepare("count", 1, new_buffer(0, BYTES, NULL));
    launch(queue, kernel, 64);
    launch(other, kernel, 64);
}

BUG(a_counter_is_cleared_while_it_counts, "command-race", "kernel count races with clEnqueueFillBuffer")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    fill(loose, buffer, 0, 4, NULL);                // here
    launch(loose, prepare("count", 1, buffer), 64); // here
}

BUG(a_marker_is_no_barrier, "command-race", "")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    fill(loose, buffer, 0, 4, NULL); // here
    OK(clEnqueueMarkerWithWaitList(loose, ALONE));
    fill(loose, buffer, 0, 4, NULL); // here
}

static cl_command_buffer_khr record_two(cl_command_queue on, cl_mem buffer, bool waits, bool has_barrier)
{
    cl_command_buffer_khr commands = new_command_buffer(on);
    cl_sync_point_khr filled;
    RECORD(FillBuffer, commands, buffer, "", 1, 0, BYTES, 0, NULL, &filled);
    if (has_barrier)
        OK(EXTENSION(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 0, NULL, NULL, NULL));
    RECORD(NDRangeKernel, commands, prepare("bump", 1, buffer), 1, NULL, &(size_t){COUNT}, NULL, waits,
           waits ? &filled : NULL, NULL);
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    return commands;
}

static void replay(cl_command_buffer_khr commands)
{
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, ALONE));
}

CLEAN(command_buffers_that_order_their_commands)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    const cl_command_buffer_khr all[] = {record_two(loose, buffer, true, false),
                                         record_two(loose, buffer, false, true)};
    for (int i = 0; i < 6; i++) {
        replay(all[i % 2]);
        OK(clEnqueueBarrierWithWaitList(loose, ALONE));
    }
    OK(clFinish(loose));
    replay(record_two(queue, buffer, false, false));
    REQUIRE(first_of(buffer) == 1);
}

BUG(a_command_buffer_lacks_a_sync_point, "command-race", "kernel bump races with clCommandFillBufferKHR")
{
    cl_command_buffer_khr commands = record_two(loose, new_buffer(0, BYTES, NULL), false, false); // here
    replay(commands);                                                                             // here
}

BUG(a_command_buffer_races_with_a_queue, "command-race", "command buffer was enqueued here")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    replay(record_two(other, buffer, false, false)); // here
    use(first_of(buffer));                           // here
}

static void *finish_queue(void *unused)
{
    OK(clFinish(queue));
    return unused;
}

CLEAN(another_thread_has_waited)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    pthread_t thread;
    fill(queue, buffer, 0, BYTES, NULL);
    REQUIRE(pthread_create(&thread, NULL, finish_queue, NULL) == 0 && pthread_join(thread, NULL) == 0);
    fill(other, buffer, 0, BYTES, NULL);
}

static void CL_CALLBACK raise_flag(void *flag)
{
    **(atomic_bool **)flag = true;
}

CLEAN(a_native_kernel_tells_the_host)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    atomic_bool has_run = false, *flag = &has_run;
    fill(queue, buffer, 0, BYTES, NULL);
    OK(clEnqueueNativeKernel(queue, raise_flag, (void *)&flag, sizeof flag, 0, NULL, NULL, ALONE));
    OK(clFlush(queue));
    while (!has_run)
        usleep(100);
    fill(other, buffer, 0, BYTES, NULL);
}

CLEAN(a_semaphore_is_awaited_before_it_is_signalled)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_semaphore_khr semaphore = new_semaphore();
    OK(EXTENSION(clEnqueueWaitSemaphoresKHR)(other, 1, &semaphore, NULL, ALONE));
    fill(other, buffer, 0, BYTES, NULL);
    fill(queue, buffer, 0, BYTES, NULL);
    OK(EXTENSION(clEnqueueSignalSemaphoresKHR)(queue, 1, &semaphore, NULL, ALONE));
}

/* More than the checker keeps apart. The order through the first of them must not get lost. */
CLEAN(thousands_of_unordered_commands)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL), early = new_buffer(0, BYTES, NULL);
    cl_event *filled = new_event();
    fill(queue, early, 0, BYTES, filled);
    OK(clFlush(queue));
    OK(clEnqueueMarkerWithWaitList(loose, 1, filled, NULL));
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            fill(loose, buffer, 4 * i, 4, NULL);
            if (i % 500 == 0)
                usleep(2000);
        }
        OK(clEnqueueBarrierWithWaitList(loose, ALONE));
    }
    fill(loose, early, 0, BYTES, NULL);
}

/* In blocks that the driver has allocated and not freed. */
static long heap_bytes(void)
{
    return (long)(mallinfo2().uordblks + mallinfo2().hblkhd);
}

/* The host never waits for these commands, as far as the driver can tell. It only watches what the last one writes. */
static void stream(cl_mem buffer, int *shared, volatile int *progress, int batch_count)
{
    static int source[COUNT];
    for (int batch = 0; batch < batch_count; batch++) {
        cl_event last;
        for (int i = 0; i < 50; i++) {
            OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, (size_t)(50 * batch + i) % BYTES, 1, source + i, ALONE));
            OK(clEnqueueSVMMemFill(queue, shared + i, "", 1, 4, ALONE));
            OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &last));
            OK(clEnqueueMigrateMemObjects(loose, 1, &buffer, 0, 1, &last, NULL));
            OK(clEnqueueMigrateMemObjects(loose, 1, &buffer, 0, 1, &last, NULL));
            OK(clReleaseEvent(last));
        }
        int next = *progress + 1;
        OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &last));
        OK(clFlush(loose));
        OK(clEnqueueSVMMemFill(queue, (int *)progress, &next, sizeof next, sizeof next, 1, &last, NULL));
        OK(clReleaseEvent(last));
        OK(clFlush(queue));
        while (*progress != next)
            usleep(100);
    }
}

EXTRA(finished_commands_are_forgotten)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *shared = new_svm(0), *progress = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    stream(buffer, shared, progress, 100);
    long before = heap_bytes();
    stream(buffer, shared, progress, 400);
    printf("%ld\n", heap_bytes() - before);
}
