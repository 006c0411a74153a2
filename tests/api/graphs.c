/* Random graphs of commands from several threads, against a model that runs them one after another.
 *
 * Each node writes a word of its own, from the words of nodes that must have ended before it. The application lets go
 * of its buffers, events and queues while their commands still wait.
 */
#include "tests/api/support.h"

#include <pthread.h>
#include <stdalign.h>

enum { THREADS = 4, NODES = 3000, WINDOW = 40, MAX_WAITS = 3 };
enum { OWN_ORDERED, SHARED_ORDERED, OWN_FREE, SHARED_FREE, QUEUES };
enum kind { KERNEL, WIDE_KERNEL, PARENT, NATIVE, COPY, FILL, REPLAY, SEMAPHORE, MARKER, BARRIER, USER, KIND_COUNT };

struct node {
    alignas(128) cl_uint word;
    cl_uint expected;
    bool fails, is_open; /* A user event is open until it is set. */
    cl_mem buffer;
    cl_event event;
    atomic_int ending;
};

static struct graph {
    struct node nodes[NODES];
    unsigned seed;
    cl_command_queue queues[QUEUES];
    int settled[QUEUES]; /* A node that the queue's next command will come after, or -1. */
    int newest[QUEUES];
    cl_kernel plain, parent;
    cl_semaphore_khr semaphore;
} graphs[THREADS];

/* A node that is being added. */
struct plan {
    struct node *node, *inputs[2];
    int queue;
    cl_uint index, wait_count;
    cl_event waits[MAX_WAITS];
};

#define WAITS(plan) (plan)->wait_count, (plan)->wait_count ? (plan)->waits : NULL, &(plan)->node->event

static const char *source = "#define PARAMETERS global uint *out, global uint *a, global uint *b, uint n\n"
                            "#define STEP *out += *a * 31 + *b * 7 + n\n"
                            "kernel void plain(PARAMETERS) { if (get_global_id(0) == get_global_size(0) - 1) STEP; }"
                            "kernel void parent(PARAMETERS) { enqueue_kernel(get_default_queue(), "
                            "CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ STEP; }); }";

static cl_program program;
static cl_command_queue shared[QUEUES];
static atomic_int callback_count;

static unsigned pick(struct graph *graph, unsigned limit)
{
    return (unsigned)rand_r(&graph->seed) % limit;
}

static void count_death(cl_mem buffer, void *unused)
{
    (void)buffer, (void)unused;
    callback_count++;
}

static void note_ending(cl_event event, cl_int ending, void *node)
{
    (void)event;
    ((struct node *)node)->ending = ending < 0 ? -1 : 1;
    callback_count++;
}

struct native_step {
    cl_uint *out, *a, *b;
    cl_uint n;
};

static void step_natively(void *block)
{
    const struct native_step *step = block;
    *step->out += *step->a * 31 + *step->b * 7 + step->n;
}

static cl_kernel with_arguments(cl_kernel kernel, const struct plan *plan)
{
    const cl_mem buffers[] = {plan->node->buffer, plan->inputs[0]->buffer, plan->inputs[1]->buffer};
    for (cl_uint i = 0; i < 3; i++)
        assert_ok(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
    assert_ok(clSetKernelArg(kernel, 3, sizeof plan->index, &plan->index));
    return kernel;
}

static void replay(cl_command_queue into, cl_kernel kernel, struct plan *plan)
{
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &into, NULL, NULL);
    assert_ok(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                                   NULL, NULL));
    assert_ok(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    assert_ok(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, WAITS(plan)));
    assert_ok(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

/* The signal is in another queue. It is refused behind an event that has already failed, so a marker stands between. */
static void pass_through_semaphore(struct graph *graph, cl_command_queue into, struct plan *plan)
{
    cl_command_queue other = graph->queues[OWN_ORDERED];
    cl_event gate = clCreateUserEvent(context, NULL), marker;
    cl_event waits[MAX_WAITS + 1] = {gate, plan->waits[0], plan->waits[1], plan->waits[2]};
    assert_ok(clEnqueueMarkerWithWaitList(other, plan->wait_count + 1, waits, &marker));
    assert_ok(EXTENSION(clEnqueueSignalSemaphoresKHR)(other, 1, &graph->semaphore, NULL, 1, &marker, NULL));
    assert_ok(EXTENSION(clEnqueueWaitSemaphoresKHR)(into, 1, &graph->semaphore, NULL, 0, NULL, &plan->node->event));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate) | clReleaseEvent(marker));
}

/* Returns what the node's word becomes if it runs. */
static cl_uint enqueue(struct graph *graph, enum kind kind, struct plan *plan)
{
    cl_command_queue into = graph->queues[plan->queue];
    struct node *node = plan->node, *a = plan->inputs[0], *b = plan->inputs[1];
    switch (kind) {
    case COPY:
        assert_ok(
            clEnqueueCopyBuffer(into, a->buffer, node->buffer, 0, 0, a == node ? 0 : sizeof(cl_uint), WAITS(plan)));
        return a->expected;
    case FILL:
        assert_ok(
            clEnqueueFillBuffer(into, node->buffer, &plan->index, sizeof(cl_uint), 0, sizeof(cl_uint), WAITS(plan)));
        return plan->index;
    case SEMAPHORE:
        pass_through_semaphore(graph, into, plan);
        return 0;
    case MARKER:
    case BARRIER:
        assert_ok((kind == MARKER ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(into, WAITS(plan)));
        return 0;
    case NATIVE:
        assert_ok(clEnqueueNativeKernel(into, step_natively,
                                        &(struct native_step){&node->word, &a->word, &b->word, plan->index},
                                        sizeof(struct native_step), 0, NULL, NULL, WAITS(plan)));
        break;
    case REPLAY:
        replay(into, with_arguments(pick(graph, 2) ? graph->plain : graph->parent, plan), plan);
        break;
    default:
        assert_ok(clEnqueueNDRangeKernel(into, with_arguments(kind == PARENT ? graph->parent : graph->plain, plan), 1,
                                         NULL, &(size_t){kind == WIDE_KERNEL ? 1 << 19 : 1}, NULL, WAITS(plan)));
    }
    return a->expected * 31 + b->expected * 7 + plan->index;
}

static void add_command(struct graph *graph, int index, enum kind kind)
{
    struct node *node = &graph->nodes[index];
    struct plan plan = {node, {node, node}, (int)pick(graph, QUEUES), index, index ? pick(graph, MAX_WAITS + 1) : 0,
                        {0}};
    for (cl_uint i = 0; i < plan.wait_count; i++) {
        plan.inputs[0] = node - 1 - pick(graph, index < WINDOW ? index : WINDOW);
        plan.waits[i] = plan.inputs[0]->event;
        node->fails |= plan.inputs[0]->fails;
    }
    int settled = graph->settled[plan.queue];
    if (settled >= 0 && settled >= index - WINDOW)
        plan.inputs[1] = &graph->nodes[settled];
    cl_uint word = enqueue(graph, kind, &plan);
    node->expected = node->fails ? 0 : word;
    if (plan.queue < OWN_FREE)
        graph->settled[plan.queue] = index;
    else if (kind == BARRIER && plan.wait_count == 0)
        graph->settled[plan.queue] = graph->newest[plan.queue];
    graph->newest[plan.queue] = index;
}

static void end_user_event(struct node *node)
{
    if (node->is_open)
        assert_ok(clSetUserEventStatus(node->event, node->fails ? -1 : CL_COMPLETE));
    node->is_open = false;
}

static void add_node(struct graph *graph, int index)
{
    struct node *node = &graph->nodes[index];
    node->buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof node->word, &node->word, NULL);
    assert_ok(clSetMemObjectDestructorCallback(node->buffer, count_death, NULL));
    enum kind kind = pick(graph, KIND_COUNT);
    if (kind == USER) {
        node->is_open = true;
        node->fails = pick(graph, 40) == 0 && index / 100 % 2;
        node->event = clCreateUserEvent(context, NULL);
    } else {
        add_command(graph, index, kind);
    }
    assert_ok(clSetEventCallback(node->event, CL_COMPLETE, note_ending, node));
}

static void let_go(struct node *node)
{
    end_user_event(node);
    assert_ok(clReleaseMemObject(node->buffer) | clReleaseEvent(node->event));
}

static cl_command_queue create_queue(int which)
{
    return clCreateCommandQueue(
        context, device, which < OWN_FREE ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
        NULL);
}

static void renew_queue(struct graph *graph, int which)
{
    if (graph->queues[which])
        assert_ok(clReleaseCommandQueue(graph->queues[which]));
    graph->queues[which] = shared[which] ? shared[which] : create_queue(which);
    if (shared[which])
        assert_ok(clRetainCommandQueue(shared[which]));
    graph->settled[which] = graph->newest[which] = -1;
}

static void *grow(void *argument)
{
    struct graph *graph = argument;
    for (int i = 0; i < QUEUES; i++)
        renew_queue(graph, i);
    for (int i = 0; i < NODES + WINDOW; i++) {
        if (i < NODES)
            add_node(graph, i);
        if (i >= WINDOW)
            let_go(&graph->nodes[i - WINDOW]);
        if (pick(graph, 100) == 0)
            renew_queue(graph, (int)pick(graph, QUEUES));
        if (pick(graph, 100) == 0) {
            for (int open = i < WINDOW ? 0 : i - WINDOW; open <= i && open < NODES; open++)
                end_user_event(&graph->nodes[open]);
            assert_ok(clFinish(graph->queues[pick(graph, QUEUES)]));
        }
    }
    return NULL;
}

static void check_graphs(unsigned seed)
{
    /* cmocka cannot unwind another thread. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    program = make_program(source);
    assert_ok(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        0};
    assert_non_null(clCreateCommandQueueWithProperties(context, device, on_device, NULL));
    shared[SHARED_ORDERED] = create_queue(SHARED_ORDERED);
    shared[SHARED_FREE] = create_queue(SHARED_FREE);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        graphs[i].seed = seed * THREADS + i;
        graphs[i].plain = clCreateKernel(program, "plain", NULL);
        graphs[i].parent = clCreateKernel(program, "parent", NULL);
        graphs[i].semaphore = EXTENSION(clCreateSemaphoreWithPropertiesKHR)(
            context, (cl_properties[]){CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0}, NULL);
        assert_ok(pthread_create(&threads[i], NULL, grow, &graphs[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    await_count(&callback_count, 2 * THREADS * NODES);

    int failures = 0;
    for (int i = 0; i < THREADS; i++) {
        for (const struct node *node = graphs[i].nodes; node < graphs[i].nodes + NODES; node++) {
            assert_int_equal(node->ending, node->fails ? -1 : 1);
            assert_int_equal(node->word, node->expected);
            failures += node->fails;
        }
    }
    assert_in_range(failures, 1, THREADS * NODES * 3 / 4);
}

TEST(on_one_unit, "SOFTCL_THREADS=1")
{
    check_graphs(1);
}

TEST(on_two_units, "SOFTCL_THREADS=2")
{
    check_graphs(2);
}

TEST(on_many_units, "SOFTCL_THREADS=9")
{
    check_graphs(3);
}
