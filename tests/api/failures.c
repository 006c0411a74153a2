/* A program that checks every call learns of a failed launch before it uses the data, once, and can then go on. */
#include "tests/api/support.h"

#include <unistd.h>

#define assert_told(call) assert_refused(CL_OUT_OF_RESOURCES, "an earlier command has failed", call)

static cl_mem buffer;
static int word;

static void fail_in(cl_command_queue into, cl_event *event)
{
    static cl_kernel kernel;
    kernel = kernel ? kernel : make_kernel("kernel void k(void) { __builtin_trap(); }");
    buffer = buffer ? buffer : make_buffer(0, sizeof word, NULL);
    assert_ok(clEnqueueTask(into, kernel, 0, NULL, event));
}

static cl_int read_from(cl_command_queue from, cl_bool blocking, cl_event after, cl_event *event)
{
    return clEnqueueReadBuffer(from, buffer, blocking, 0, sizeof word, &word, after != NULL, after ? &after : NULL,
                               event);
}

static void assert_usable(cl_command_queue used)
{
    assert_ok(clEnqueueFillBuffer(used, buffer, &(int){42}, sizeof word, 0, sizeof word, 0, NULL, NULL));
    assert_ok(clFinish(used));
    word = 0;
    assert_ok(read_from(used, CL_TRUE, NULL, NULL));
    assert_int_equal(word, 42);
}

TEST(every_blocking_call_tells_with_or_without_an_event)
{
    const size_t origin[3] = {0}, region[3] = {1, 1, 1};
    size_t pitch;
    cl_mem image = make_image(0, (cl_image_format){CL_RGBA, CL_UNORM_INT8},
                              (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1}, NULL);
    void *shared = clSVMAlloc(context, 0, sizeof word, 0);
    cl_event launch, *choices[] = {NULL, &launch};
    for (int i = 0; i < 2; i++) {
        fail_in(queue, choices[i]);
        assert_told(read_from(queue, CL_TRUE, NULL, NULL));
        fail_in(queue, choices[i]);
        assert_told(
            clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, &word, 0, NULL, NULL));
        fail_in(queue, choices[i]);
        assert_told(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, &word, 0, NULL, NULL));
        fail_in(queue, choices[i]);
        assert_told(NOT_MADE(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &status)));
        assert_int_equal(NUMBER(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
        fail_in(queue, choices[i]);
        assert_told(NOT_MADE(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL, 0,
                                               NULL, NULL, &status)));
        fail_in(queue, choices[i]);
        assert_told(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, sizeof word, 0, NULL, NULL));
        fail_in(queue, choices[i]);
        assert_told(clEnqueueSVMMemcpy(queue, CL_TRUE, &word, shared, sizeof word, 0, NULL, NULL));
        fail_in(queue, choices[i]);
        assert_told(clFinish(queue));
        assert_usable(queue);
    }
}

TEST(commands_in_between_run_and_hide_nothing)
{
    fail_in(queue, NULL);
    fail_in(queue, NULL);
    assert_ok(clEnqueueFillBuffer(queue, buffer, &(int){7}, sizeof word, 0, sizeof word, 0, NULL, NULL));
    assert_ok(read_from(queue, CL_FALSE, NULL, NULL));
    assert_ok(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, NULL));
    assert_told(clFinish(queue));
    assert_int_equal(word, 7);
    assert_usable(queue);
}

static atomic_int calls;

static void note_status(cl_event event, cl_int reached, void *cell)
{
    (void)event;
    *(cl_int *)cell = reached;
    calls++;
}

TEST(a_later_event_tells_whoever_waits_polls_or_is_called_back)
{
    cl_event read;
    fail_in(queue, NULL);
    assert_ok(read_from(queue, CL_FALSE, NULL, &read));
    assert_refused(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "follows", clWaitForEvents(1, &read));
    assert_int_equal(status_of(read), CL_OUT_OF_RESOURCES);
    assert_usable(queue);

    cl_int seen;
    fail_in(queue, NULL);
    assert_ok(read_from(queue, CL_FALSE, NULL, &read));
    while ((seen = status_of(read)) > CL_COMPLETE)
        usleep(100);
    assert_int_equal(seen, CL_OUT_OF_RESOURCES);
    assert_usable(queue);

    seen = CL_COMPLETE;
    fail_in(queue, NULL);
    assert_ok(read_from(queue, CL_FALSE, NULL, &read));
    assert_ok(clSetEventCallback(read, CL_COMPLETE, note_status, &seen));
    await_count(&calls, 1);
    assert_int_equal(seen, CL_OUT_OF_RESOURCES);
    assert_told(clFinish(queue));
}

TEST(a_failure_that_its_own_event_has_told_is_not_told_again)
{
    cl_event launch, read;
    fail_in(queue, &launch);
    assert_ok(read_from(queue, CL_FALSE, NULL, &read));
    assert_int_equal(clWaitForEvents(1, &launch), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_ok(clWaitForEvents(1, &read));
    assert_usable(queue);
}

TEST(telling_one_failure_does_not_hide_a_later_one)
{
    cl_event first;
    fail_in(queue, &first);
    fail_in(queue, NULL);
    assert_int_equal(clWaitForEvents(1, &first), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_told(read_from(queue, CL_TRUE, NULL, NULL));
}

TEST(a_barrier_passes_it_on_in_an_out_of_order_queue)
{
    cl_command_queue free_queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    fail_in(free_queue, NULL);
    assert_ok(clEnqueueBarrierWithWaitList(free_queue, 0, NULL, NULL));
    assert_told(read_from(free_queue, CL_TRUE, NULL, NULL));
    assert_usable(free_queue);
}

TEST(another_queue_tells_only_if_it_waited)
{
    cl_command_queue other = make_queue(0);
    cl_event launch, marker;
    fail_in(queue, NULL);
    assert_ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    assert_usable(other);
    assert_told(read_from(other, CL_TRUE, marker, NULL));
    assert_usable(queue);

    fail_in(queue, &launch);
    assert_ok(read_from(other, CL_FALSE, launch, NULL));
    assert_told(clFinish(other));
    assert_usable(other);
    assert_usable(queue);
}

TEST(a_user_event_that_the_application_fails_is_no_news_to_it)
{
    buffer = make_buffer(0, sizeof word, NULL);
    cl_event gate = make_user_event();
    assert_ok(read_from(queue, CL_FALSE, gate, NULL));
    assert_ok(clSetUserEventStatus(gate, -1));
    assert_usable(queue);
}
