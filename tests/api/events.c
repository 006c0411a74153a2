/* The order of commands, failure, callbacks and profiling. */
#include "tests/api/support.h"

#include <pthread.h>

static atomic_int digits, calls;

static void append_digit(void *digit)
{
    digits = 10 * digits + *(int *)digit;
}

static cl_event append(cl_command_queue into, int digit, cl_event after)
{
    cl_event event;
    assert_ok(clEnqueueNativeKernel(into, append_digit, &digit, sizeof digit, 0, NULL, NULL, after != NULL,
                                    after ? &after : NULL, &event));
    return event;
}

static void note_status(cl_event event, cl_int reached, void *cell)
{
    (void)event;
    *(cl_int *)cell = reached;
    calls++;
}

TEST(an_in_order_queue_waits_behind_a_held_command)
{
    cl_event gate = make_user_event(), first = append(queue, 1, gate), second = append(queue, 2, NULL);
    assert_ok(clFlush(queue));
    assert_int_equal(status_of(first), CL_QUEUED);
    assert_int_equal(status_of(second), CL_QUEUED);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clWaitForEvents(1, &second));
    assert_int_equal(digits, 12);
}

TEST(an_out_of_order_queue_passes_a_held_command_up_to_a_barrier)
{
    cl_command_queue free_queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = make_user_event(), marker;
    append(free_queue, 2, gate);
    assert_ok(clEnqueueMarkerWithWaitList(free_queue, 0, NULL, &marker));
    cl_event passing = append(free_queue, 1, NULL);
    assert_ok(clEnqueueBarrierWithWaitList(free_queue, 0, NULL, NULL));
    append(free_queue, 3, NULL);
    assert_ok(clWaitForEvents(1, &passing));
    assert_int_equal(status_of(marker), CL_QUEUED);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(free_queue));
    assert_int_equal(digits, 123);
}

TEST(a_cheap_command_runs_without_a_flush_or_a_wait)
{
    cl_mem buffer = make_buffer(0, 4, NULL);
    for (int round = 0; round < 100; round++) {
        cl_event write;
        assert_ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, "abc", 0, NULL, &write));
        assert_ok(clSetEventCallback(write, CL_COMPLETE, note_status, &(cl_int){0}));
        await_count(&calls, round + 1);
    }
}

TEST(failure_follows_wait_lists_but_not_the_queues_order)
{
    enum { CHAIN = 100000 };
    cl_event gate = make_user_event(), last = gate;
    for (int i = 0; i < CHAIN; i++)
        last = append(queue, 1, last);
    cl_event independent = append(queue, 7, NULL);
    cl_int told;
    assert_ok(clSetEventCallback(gate, CL_COMPLETE, note_status, &told));
    assert_ok(clSetUserEventStatus(gate, -77));
    assert_ok(clWaitForEvents(1, &independent));
    assert_int_equal(status_of(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(digits, 7);
    await_count(&calls, 1);
    assert_int_equal(told, -77);
}

TEST(each_callback_is_told_the_status_that_it_asked_for)
{
    cl_event gate = make_user_event(), event = append(queue, 1, gate);
    cl_int told[4] = {9, 9, 9, 9};
    for (cl_int wanted = CL_COMPLETE; wanted <= CL_SUBMITTED; wanted++)
        assert_ok(clSetEventCallback(event, wanted, note_status, &told[wanted]));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&calls, 3);
    assert_ok(clSetEventCallback(event, CL_RUNNING, note_status, &told[3]));
    await_count(&calls, 4);
    assert_memory_equal(told, ((cl_int[]){CL_COMPLETE, CL_RUNNING, CL_SUBMITTED, CL_RUNNING}), sizeof told);
}

static void call_again(cl_event event, cl_int reached, void *limit)
{
    if (++calls < *(int *)limit)
        clSetEventCallback(event, reached, call_again, limit);
}

TEST(callbacks_that_add_callbacks_do_not_recurse)
{
    int limit = 300000;
    call_again(append(queue, 1, NULL), CL_COMPLETE, &limit);
    await_count(&calls, limit);
}

static pthread_mutex_t applications_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(cl_event event, cl_int reached, void *unused)
{
    (void)event, (void)reached, (void)unused;
    pthread_mutex_lock(&applications_lock);
    calls++;
    pthread_mutex_unlock(&applications_lock);
}

TEST(a_callback_may_need_a_lock_that_a_waiting_thread_holds, "SOFTCL_THREADS=1")
{
    cl_event gate = make_user_event();
    pthread_mutex_lock(&applications_lock);
    assert_ok(clSetEventCallback(append(queue, 1, gate), CL_COMPLETE, take_lock, NULL));
    append(queue, 2, NULL);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clFinish(queue));
    pthread_mutex_unlock(&applications_lock);
    await_count(&calls, 1);
}

TEST(profiling_times_rise_within_the_hosts_timer)
{
    cl_command_queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_ulong start, previous, end;
    assert_ok(clGetHostTimer(device, &start));
    cl_event events[] = {append(timed, 1, NULL), NULL, NULL};
    assert_ok(clEnqueueMarker(timed, &events[1]));
    assert_ok(clEnqueueFillBuffer(timed, make_buffer(0, 1 << 24, NULL), "x", 1, 0, 1 << 24, 0, NULL, &events[2]));
    assert_ok(clFinish(timed));
    assert_ok(clGetDeviceAndHostTimer(device, &end, &previous));
    previous = start;
    for (size_t i = 0; i < SCL_COUNT(events); i++) {
        cl_ulong submitted = NUMBER(clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_SUBMIT);
        assert_in_range(NUMBER(clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_QUEUED), start, submitted);
        for (cl_uint query = CL_PROFILING_COMMAND_SUBMIT; query <= CL_PROFILING_COMMAND_COMPLETE; query++) {
            assert_in_range(NUMBER(clGetEventProfilingInfo, events[i], query), previous, end);
            previous = answer;
        }
    }
}

static void note_context_death(cl_context dead, void *unused)
{
    (void)dead, (void)unused;
    calls++;
}

TEST(a_released_context_lives_for_its_queue_and_can_be_retained_again)
{
    assert_ok(clSetContextDestructorCallback(context, note_context_death, NULL));
    assert_ok(clReleaseContext(context));
    assert_ok(clRetainContext(context));
    assert_ok(clReleaseContext(context));
    assert_ok(clReleaseEvent(append(queue, 1, NULL)));
    assert_int_equal(calls, 0);
    assert_ok(clReleaseCommandQueue(queue));
    await_count(&calls, 1);
    assert_int_equal(digits, 1);
}
