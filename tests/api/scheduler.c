/* The scheduler under several threads. */
#include "tests/api/support.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 4, NODES = 4000, QUEUES = 4, MAX_WAITS = 3 };

/* A command of a random graph, or a user event, with what a sequential model says of it. */
static struct node {
    cl_event event;
    bool is_user, is_failing;
    int earlier[MAX_WAITS + 1]; /* What must have ended first. */
    int earlier_count;
    atomic_int runs;
    bool ran_early;
} graphs[THREADS][NODES];

static cl_command_queue shared_queue;

struct visit {
    struct node *graph, *node;
};

static void visit_node(void *block)
{
    const struct visit *visit = block;
    for (int i = 0; i < visit->node->earlier_count; i++) {
        const struct node *earlier = &visit->graph[visit->node->earlier[i]];
        visit->node->ran_early |= earlier->runs == 0 && !earlier->is_failing;
    }
    visit->node->runs++;
}

static void end_user_events(struct node *graph, int first, int end)
{
    for (int i = first; i < end; i++) {
        if (graph[i].is_user) {
            graph[i].runs = !graph[i].is_failing;
            clSetUserEventStatus(graph[i].event, graph[i].is_failing ? -1 : CL_COMPLETE);
        }
    }
}

static void add_command(struct node *graph, int index, cl_command_queue into, int previous_in_order)
{
    struct node *node = &graph[index];
    cl_event waits[MAX_WAITS];
    cl_uint wait_count = index > 0 ? random_below(MAX_WAITS + 1) : 0;
    for (cl_uint i = 0; i < wait_count; i++) {
        int earlier = index - 1 - (int)random_below(index < 300 ? index : 300);
        waits[i] = graph[earlier].event;
        node->earlier[node->earlier_count++] = earlier;
        node->is_failing |= graph[earlier].is_failing;
    }
    if (previous_in_order >= 0)
        node->earlier[node->earlier_count++] = previous_in_order;
    clEnqueueNativeKernel(into, visit_node, &(struct visit){graph, node}, sizeof(struct visit), 0, NULL, NULL,
                          wait_count, wait_count ? waits : NULL, &node->event);
}

static void *build_graph(void *nodes)
{
    struct node *graph = nodes;
    for (long skipped = graph - graphs[0]; skipped > 0; skipped--)
        random_below(1);
    const cl_command_queue_properties free_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_command_queue queues[QUEUES] = {clCreateCommandQueue(context, device, 0, NULL), queue,
                                       clCreateCommandQueue(context, device, free_order, NULL), shared_queue};
    int previous[QUEUES] = {-1, -1, -1, -1}, settled = 0;
    for (int i = 0; i < NODES; i++) {
        unsigned choice = random_below(QUEUES);
        if (random_below(20) == 0) {
            graph[i].is_user = true;
            graph[i].is_failing = random_below(10) == 0;
            graph[i].event = clCreateUserEvent(context, NULL);
        } else {
            add_command(graph, i, queues[choice], previous[choice]);
            previous[choice] = choice < QUEUES / 2 ? i : -1;
        }
        if (random_below(30) == 0) {
            end_user_events(graph, settled, i + 1);
            settled = i + 1;
            if (random_below(2))
                clFinish(queues[choice]);
        }
    }
    end_user_events(graph, settled, NODES);
    for (int i = 0; i < QUEUES; i++)
        clFinish(queues[i]);
    return NULL;
}

static void check_random_graphs(void)
{
    shared_queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, build_graph, graphs[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        for (struct node *node = graphs[i]; node < graphs[i] + NODES; node++) {
            assert_false(node->ran_early);
            assert_int_equal(node->runs, !node->is_failing);
            assert_true(node->is_failing ? status_of(node->event) < 0 : status_of(node->event) == CL_COMPLETE);
        }
    }
}

TEST(random_graphs_on_one_unit, "SOFTCL_THREADS=1")
{
    check_random_graphs();
}

TEST(random_graphs_on_many_units, "SOFTCL_THREADS=9")
{
    check_random_graphs();
}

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
