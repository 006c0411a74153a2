/* The scheduler under several threads. */
#include "tests/api/support.h"

#include <pthread.h>
#include <sched.h>

static atomic_int arrived;

static void meet(void *count)
{
    arrived++;
    while (arrived < *(int *)count)
        sched_yield();
}

TEST(independent_commands_use_every_unit_at_once, "SOFTCL_THREADS=7")
{
    cl_command_queue free_queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < 7; i++)
        assert_ok(clEnqueueNativeKernel(free_queue, meet, &(int){7}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    await_count(&arrived, 7);
}

TEST(a_waiter_is_not_held_up_by_another_queues_command, "SOFTCL_THREADS=1")
{
    cl_command_queue other = make_queue(0);
    assert_ok(clEnqueueNativeKernel(other, meet, &(int){2}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    await_count(&arrived, 1);
    assert_ok(clEnqueueNativeKernel(queue, meet, &(int){2}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    assert_ok(clFinish(other));
}

TEST(every_work_item_runs_once_however_a_launch_is_shared, "SOFTCL_THREADS=5")
{
    enum { ITEMS = 1 << 18 };
    static int counts[ITEMS], expected[ITEMS];
    cl_kernel kernel = make_kernel("kernel void k(global int *p) { p[get_global_id(0)]++; }");
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof counts, counts);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    for (int round = 0; round < 400; round++) {
        size_t items = 1 + random_below(ITEMS >> random_below(16));
        assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        for (size_t i = 0; i < items; i++)
            expected[i]++;
        if (random_below(3) == 0)
            assert_ok(clFinish(queue));
    }
    read_buffer(buffer, sizeof counts, counts);
    assert_memory_equal(counts, expected, sizeof counts);
}
