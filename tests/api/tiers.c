/* Launches give the same results all the way from the baseline tier to the end of a tournament. */
#include "tests/api/support.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 3, ITEMS = 1 << 14, GROUP_ITEMS = 64, TRIPS = 100 };

static cl_kernel kernel;
static cl_uint expected[ITEMS];
static int log_file;

static bool has_logged(const char *text)
{
    char log[1 << 14] = "";
    return pread(log_file, log, sizeof log - 1, 0) > 0 && strstr(log, text);
}

static void prepare(const char *ending)
{
    char source[512];
    sprintf(source,
            "kernel void k(global uint *p) { uint me = get_global_id(0), x = me;"
            " for (int i = 0; i < %d; i++) x = x * x + i; %s }",
            TRIPS, ending);
    kernel = make_kernel(source);
    for (cl_uint me = 0; me < ITEMS; me++) {
        expected[me] = me;
        for (int i = 0; i < TRIPS; i++)
            expected[me] = expected[me] * expected[me] + i;
    }
    log_file = memfd_create("log", 0);
}

/* Each launch adds to its buffer, so a group that runs twice or never shows. Returns NULL if none does. */
static void *launch_until_settled(void *replays)
{
    cl_uint sums[ITEMS] = {0}, count = 0;
    cl_command_queue own = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sums, sums, NULL);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    const size_t global = ITEMS, local = GROUP_ITEMS;
    cl_int failure = clSetKernelArg(clone, 0, sizeof(cl_mem), (const void *)&buffer);
    cl_command_buffer_khr commands = replays ? EXTENSION(clCreateCommandBufferKHR)(1, &own, NULL, NULL) : NULL;
    if (replays) {
        failure |= EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, clone, 1, NULL, &global, &local, 0, NULL,
                                                        NULL, NULL);
        failure |= EXTENSION(clFinalizeCommandBufferKHR)(commands);
    }
    for (; !failure && !has_logged("no rival left"); count++) {
        failure |= replays ? EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL)
                           : clEnqueueNDRangeKernel(own, clone, 1, NULL, &global, &local, 0, NULL, NULL);
        failure |= clFinish(own);
    }
    failure |= clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL);
    for (cl_uint me = 0; me < ITEMS; me++)
        failure |= sums[me] != count * expected[me];
    return failure ? &kernel : NULL;
}

static void hold_tournament(int thread_count, bool replays)
{
    int usual = dup(STDERR_FILENO);
    if (usual < 0 || dup2(log_file, STDERR_FILENO) < 0)
        abort();
    pthread_t threads[THREADS];
    void *failures[THREADS] = {0};
    for (int i = 0; i < thread_count; i++)
        assert_ok(pthread_create(&threads[i], NULL, launch_until_settled, replays ? &kernel : NULL));
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], &failures[i]);
    dup2(usual, STDERR_FILENO);
    for (int i = 0; i < thread_count; i++)
        assert_null(failures[i]);
    assert_true(has_logged("bouts"));
}

TEST(several_queues_share_one_tournament, "SOFTCL_LOG=debug", "SOFTCL_THREADS=4")
{
    prepare("p[me] += x;");
    hold_tournament(THREADS, false);
}

TEST(one_thread_cuts_its_launches_into_pieces, "SOFTCL_LOG=debug", "SOFTCL_THREADS=1")
{
    prepare("p[me] += x;");
    hold_tournament(1, false);
}

TEST(replays_of_a_command_buffer_take_part, "SOFTCL_LOG=debug", "SOFTCL_THREADS=2")
{
    prepare("p[me] += x;");
    hold_tournament(1, true);
}

TEST(so_do_groups_that_wait_for_earlier_ones, "SOFTCL_LOG=debug", "SOFTCL_THREADS=2")
{
    /* A work-item's sum says how many launches it has seen, since x is odd. */
    prepare("x |= 1; uint y = me - 1024; for (int i = 0; i < 100; i++) y = y * y + i; y |= 1;"
            "while (me >= 1024 && atomic_or(p + me - 1024, 0) * x == p[me] * y) {} atomic_add(p + me, x);");
    for (cl_uint me = 0; me < ITEMS; me++)
        expected[me] |= 1;
    hold_tournament(1, false);
}
