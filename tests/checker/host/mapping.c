/* The host's use of memory with and without maps, and commands on what it has mapped. */
#include "tests/checker/host/case.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <unistd.h>

static alignas(4096) int values[COUNT + 1];

BUG(a_small_buffer_is_read_after_its_unmap, "mapping", "the host reads a buffer after its unmap")
{
    cl_mem buffer = new_buffer(0, 4, NULL);
    int *mapped = map(buffer, CL_MAP_READ, 0, 4);
    unmap(buffer, mapped); // here
    OK(clFinish(queue));
    use(*mapped); // here
}

BUG(a_transfer_is_given_an_old_pointer, "mapping", "clEnqueueWriteBuffer reads a buffer after its unmap")
{
    cl_mem pinned = new_buffer(0, BYTES, NULL);
    int *mapped = map(pinned, CL_MAP_WRITE, 0, BYTES);
    unmap(pinned, mapped);                                                                         // here
    OK(clEnqueueWriteBuffer(queue, new_buffer(0, BYTES, NULL), CL_TRUE, 0, BYTES, mapped, ALONE)); // here
}

BUG(a_write_through_a_map_for_reading, "mapping", "the host writes a buffer through a map for reading")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = map(buffer, CL_MAP_READ, 400, 8); // here
    mapped[1] = mapped[0];                          // here
    unmap(buffer, mapped);
}

BUG(a_transfer_writes_through_a_map_for_reading, "mapping", "clEnqueueReadBuffer writes a buffer through a map")
{
    cl_mem buffer = new_buffer(0, 4, NULL);
    fill(queue, buffer, 0, 4, NULL);
    int *mapped = map(buffer, CL_MAP_READ, 0, 4);                                         // here
    OK(clEnqueueReadBuffer(queue, new_buffer(0, 4, NULL), CL_TRUE, 0, 4, mapped, ALONE)); // here
}

BUG(a_write_far_beyond_the_map, "mapping", "where that is not mapped")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = map(buffer, CL_MAP_WRITE, 0, 400);
    mapped[COUNT - 1] = 1; // here
    unmap(buffer, mapped);
}

BUG(an_image_is_written_after_its_unmap, "mapping", "the host writes an image after its unmap")
{
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 8, .image_height = 8};
    cl_mem image = keep(clCreateImage(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, &shape, NULL, NULL));
    size_t pitch;
    char *mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, (size_t[3]){0}, (size_t[]){8, 8, 1}, &pitch,
                                     NULL, ALONE, NULL);
    unmap(image, mapped); // here
    OK(clFinish(queue));
    mapped[pitch] = 1; // here
}

BUG(lent_memory_is_written_through_a_map_for_reading, "mapping", "through a map for reading")
{
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, 16, values);
    *map(buffer, CL_MAP_READ, 0, 16) = 1; // here
    unmap(buffer, values);                // here
}

BUG(lent_memory_is_filled_after_its_buffer_is_made, "mapping", "that the host has changed")
{
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, 16, values + 1); // here
    values[2] = 1;
    launch(queue, prepare("bump", 1, buffer), 4); // here
}

EXTRA(a_result_is_read_from_lent_memory)
{
    launch(queue, prepare("set", 1, new_buffer(CL_MEM_USE_HOST_PTR, BYTES, values)), COUNT);
    OK(clFinish(queue));
    REQUIRE(values[0] == 7);
}

CLEAN(a_lent_input_stays_readable)
{
    cl_mem result = new_buffer(0, BYTES, NULL);
    int ends[2];
    launch(queue, prepare("copy", 2, result, new_buffer(CL_MEM_USE_HOST_PTR, BYTES, values)), COUNT);
    REQUIRE(first_of(result) == values[0] && pipe(ends) == 0 && write(ends[1], values, BYTES) == BYTES);
}

CLEAN(lent_memory_is_kept_up_by_transfers_to_itself)
{
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, values);
    cl_kernel kernel = prepare("bump", 1, buffer);
    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    REQUIRE(zeros >= 0);
    for (int round = 0; round < 4; round++) {
        REQUIRE(read(zeros, values, BYTES) == BYTES);
        OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, ALONE));
        launch(queue, kernel, COUNT);
        OK(round % 2 ? clFinish(queue) : clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, ALONE));
        REQUIRE(round % 2 || values[COUNT / 2] == 1);
    }
    close(zeros);
}

CLEAN(lent_memory_that_a_kernel_wrote_is_refilled_by_a_system_call)
{
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, values);
    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    launch(queue, prepare("set", 1, buffer), COUNT);
    OK(clFinish(queue));
    REQUIRE(read(zeros, values, BYTES) == BYTES && values[0] == 0);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, ALONE));
    close(zeros);
}

CLEAN(lent_memory_is_changed_while_mapped)
{
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, values + 1);
    cl_kernel kernel = prepare("bump", 1, buffer);
    for (int round = 0; round < 3; round++) {
        launch(queue, kernel, COUNT);
        int *mapped = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES);
        values[COUNT / 2] += 10;
        unmap(buffer, mapped);
    }
    OK(clFinish(queue));
    REQUIRE(values[COUNT / 2] == 33);
}

BUG(a_result_is_read_from_svm, "mapping", "the host reads coarse-grained SVM where that is not mapped")
{
    int *shared = new_svm(0);
    launch(queue, prepare("set", 1, shared), COUNT);
    OK(clFinish(queue));
    REQUIRE(shared[COUNT - 1] == 7); // here
}

BUG(svm_is_written_through_a_map_for_reading, "mapping", "through a map for reading")
{
    int *shared = new_svm(0);
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, BYTES, ALONE)); // here
    shared[3] = 1;                                                          // here
    OK(clEnqueueSVMUnmap(queue, shared, ALONE));
}

static void *clear_first(void *shared)
{
    *(volatile int *)shared = 0;
    return NULL;
}

BUG(many_threads_touch_device_usm, "mapping", "device USM, which only the device may touch")
{
    int *shared = new_usm(CL_MEM_TYPE_DEVICE_INTEL); // here
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        REQUIRE(pthread_create(&threads[i], NULL, clear_first, shared + i) == 0);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

CLEAN(memory_that_needs_no_map)
{
    int *const all[] = {new_unset_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER), new_usm(CL_MEM_TYPE_HOST_INTEL),
                        new_usm(CL_MEM_TYPE_SHARED_INTEL)};
    for (size_t i = 0; i < 3; i++) {
        memset(all[i], 0, BYTES);
        launch(queue, prepare("bump", 1, all[i]), COUNT);
        OK(clFinish(queue));
        REQUIRE(all[i][COUNT - 1] == 1);
    }
}

CLEAN(system_calls_use_maps)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    int *shared = new_unset_svm(0), *mapped = map(buffer, CL_MAP_WRITE, 0, BYTES), ends[2];
    REQUIRE(pipe(ends) == 0 && write(ends[1], values, BYTES) == BYTES && read(ends[0], mapped, BYTES) == BYTES);
    unmap(buffer, mapped);
    launch(queue, prepare("copy", 2, shared, buffer), COUNT);
    OK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, shared, BYTES, ALONE));
    OK(clFinish(queue));
    REQUIRE(write(ends[1], shared, BYTES) == BYTES);
    OK(clEnqueueSVMUnmap(queue, shared, ALONE));
}

CLEAN(maps_of_neighbours_end_at_different_times)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL), tail = new_sub_buffer(buffer, 8192, 400);
    int *first = map(buffer, CL_MAP_READ, 0, 8), *second = map(buffer, CL_MAP_WRITE, 8, 8);
    launch(queue, prepare("set", 1, tail), 100);
    unmap(buffer, first);
    OK(clFinish(queue));
    second[1] = 1;
    unmap(buffer, second);
}

CLEAN(pinned_memory_serves_transfers_and_is_then_released)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL),
           pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    int *mapped = map(pinned, CL_MAP_WRITE, 0, BYTES);
    fill(queue, buffer, 0, BYTES, NULL);
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, mapped, ALONE));
    unmap(pinned, mapped);
    OK(clEnqueueCopyBuffer(queue, pinned, buffer, 0, 0, BYTES, ALONE));
    OK(clReleaseMemObject(pinned));
    OK(clFlush(queue));
    usleep(100000);
    REQUIRE(first_of(new_buffer(0, BYTES, NULL)) == 0 && first_of(buffer) == 0x01010101);
}

CLEAN(an_unmap_waits_for_the_host)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_event gate = new_user_event();
    int *mapped = map(buffer, CL_MAP_WRITE, 0, BYTES);
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 1, &gate, NULL));
    *mapped = 4;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    REQUIRE(first_of(buffer) == 4);
}

/* It is clean under the gpu profile too. */
CLEAN(svm_is_used_in_each_allowed_way)
{
    int *shared = new_unset_svm(0), *reached = new_svm(0), *under = new_svm(0);
    cl_kernel kernel = prepare("follow", 1, new_buffer(CL_MEM_COPY_HOST_PTR, sizeof reached, (void *)&reached));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof reached, (const void *)&reached));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, ALONE));
    launch(queue, kernel, COUNT);
    OK(clFinish(queue));
    for (int i = 0; i < COUNT; i++)
        shared[i] = i;
    OK(clEnqueueSVMUnmap(queue, shared, ALONE));
    launch(queue, prepare("bump", 1, shared), COUNT);
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, under, reached, BYTES, ALONE));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, values, shared, BYTES, ALONE));
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, under);
    REQUIRE(values[COUNT - 1] == COUNT && map(buffer, CL_MAP_READ, 0, BYTES)[COUNT - 1] == 1);
    unmap(buffer, under);
}

EXTRA(svm_is_used_without_maps)
{
    int *input = new_svm(0), *output = new_svm(0);
    input[0] = 5;
    launch(queue, prepare("bump", 1, input), COUNT);
    launch(queue, prepare("set", 1, output), COUNT);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, values, input, BYTES, ALONE));
    printf("%d %d\n", values[0], output[0]);
}

BUG(a_fill_of_mapped_bytes, "access", "clEnqueueFillBuffer writes a buffer that the host has mapped")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = map(buffer, CL_MAP_READ, 1024, 8);          // here
    fill(queue, new_sub_buffer(buffer, 1024, 8), 7, 1, NULL); // here
    unmap(buffer, mapped);
}

BUG(a_read_of_bytes_that_are_mapped_for_writing, "access", "reads a buffer that the host has mapped for writing")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = map(buffer, CL_MAP_WRITE, 0, 8); // here
    use(first_of(buffer));                         // here
    unmap(buffer, mapped);
}

BUG(a_map_that_fails_leaves_nothing_mapped, "refused-call", "an earlier command has failed")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    const char *source = "kernel void k(void) { __builtin_trap(); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    launch(queue, kernel, 1);
    REQUIRE(!clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, ALONE, NULL));
    fill(queue, buffer, 0, BYTES, NULL);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
}

CLEAN(commands_beside_a_map)
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    int *mapped = map(buffer, CL_MAP_READ, 0, 8);
    fill(queue, buffer, 8, 8, NULL);
    REQUIRE(first_of(buffer) == *mapped);
    unmap(buffer, mapped);
}

BUG(a_launch_on_svm_that_is_still_mapped, "access", "which the host has mapped")
{
    int *shared = new_svm(0);
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, ALONE));
    launch(queue, prepare("set", 1, shared), COUNT); // here
}

CLEAN(a_pointer_goes_from_one_sub_buffer_of_svm_into_the_next)
{
    cl_mem whole = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, new_svm(0)), second = new_sub_buffer(whole, 2048, 1024);
    launch(queue, prepare("copy", 2, new_sub_buffer(whole, 1024, 1024), new_sub_buffer(whole, 4096, 2048)), 512);
    launch(queue, prepare("bump", 1, second), 256);
    REQUIRE(first_of(second) == 1);
}
