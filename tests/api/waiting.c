/* Groups that wait for each other. */
#include "tests/api/support.h"

static void enqueue(cl_command_queue on, cl_kernel kernel, cl_mem buffer, size_t groups, size_t size)
{
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_ok(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){groups * size}, &size, 0, NULL, NULL));
    assert_ok(clFlush(on));
}

static cl_mem make_zeros(void)
{
    static int zeros[1024];
    return make_buffer(CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
}

static int word_of(cl_command_queue on, cl_mem buffer, size_t index)
{
    int word;
    assert_ok(clEnqueueReadBuffer(on, buffer, CL_TRUE, index * sizeof word, sizeof word, &word, 0, NULL, NULL));
    return word;
}

/* Runs the kernel in more queues than there are threads, and checks one word of each buffer. */
static void run_side_by_side(const char *source, size_t groups, size_t index, int expected)
{
    enum { QUEUES = 7 };
    cl_kernel kernel = make_kernel(source);
    cl_command_queue queues[QUEUES];
    cl_mem buffers[QUEUES];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < QUEUES; i++)
            enqueue(queues[i] = make_queue(0), kernel, buffers[i] = make_zeros(), groups, 1);
        for (int i = 0; i < QUEUES; i++)
            assert_int_equal(word_of(queues[i], buffers[i], index), expected);
    }
}

#define CHAIN                                                                                                          \
    "kernel void k(global int *sums) { int me = get_group_id(0), before = 0;"                                          \
    " while (me && !(before = atomic_or(sums + me - 1, 0))) {} atomic_xchg(sums + me, before + 1); }"

TEST(a_group_can_wait_for_an_earlier_one, "SOFTCL_THREADS=3")
{
    run_side_by_side(CHAIN, 1000, 999, 1000);
}

TEST(a_group_can_wait_for_an_earlier_one_on_the_scalar_engine, "SOFTCL_THREADS=3", "SOFTCL_ENGINE=scalar")
{
    run_side_by_side(CHAIN, 1000, 999, 1000);
}

TEST(each_run_of_as_many_groups_as_units_can_meet, "SOFTCL_THREADS=3")
{
    run_side_by_side("kernel void k(global int *arrived) { arrived += get_group_id(0) / 3;"
                     " atomic_inc(arrived); while (atomic_or(arrived, 0) < 3) {} }",
                     30, 9, 3);
}

TEST(groups_meet_after_launches_that_were_too_short_to_share, "SOFTCL_THREADS=4")
{
    cl_kernel kernel = make_kernel("kernel void k(global int *arrived) { local int seen;"
                                   " if (get_local_id(0) == 0) atomic_inc(arrived);"
                                   " do { barrier(CLK_LOCAL_MEM_FENCE);"
                                   "      if (get_local_id(0) == 0) seen = atomic_or(arrived, 0);"
                                   "      barrier(CLK_LOCAL_MEM_FENCE); } while (seen < get_num_groups(0)); }");
    for (int turn = 1; turn <= 60; turn++) {
        size_t groups = turn % 20 ? 1 : 4;
        cl_mem buffer = make_zeros();
        enqueue(queue, kernel, buffer, groups, 32);
        assert_int_equal(word_of(queue, buffer, 0), groups);
    }
}

TEST(a_group_stops_waiting_for_one_that_has_failed, "SOFTCL_THREADS=2")
{
    cl_kernel kernel = make_kernel("kernel void k(global int *p) { if (get_group_id(0) == 1) __builtin_trap();"
                                   " while (!atomic_or(p, 0)) {} }");
    enqueue(queue, kernel, make_zeros(), 2, 1);
    assert_int_equal(clFinish(queue), CL_OUT_OF_RESOURCES);
}

TEST(a_kernel_whose_lanes_contend_counts_right_as_it_changes_its_form)
{
    enum { GROUPS = 1024, SIZE = 64, LAUNCHES = 60 };
    cl_kernel kernel = make_kernel("kernel void k(global int *p) { int seen = 0, found;"
                                   " while ((found = atomic_cmpxchg(p, seen, seen + 1)) != seen) seen = found; }");
    cl_mem buffer = make_zeros();
    for (int i = 1; i <= LAUNCHES; i++) {
        enqueue(queue, kernel, buffer, GROUPS, SIZE);
        assert_int_equal(word_of(queue, buffer, 0), i * GROUPS * SIZE);
    }
}
