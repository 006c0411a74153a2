/* cl_khr_semaphore. */
#include "tests/api/support.h"

#define PROPERTIES(...) ((const cl_semaphore_properties_khr[]){__VA_ARGS__, 0})
#define BINARY CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR

static cl_semaphore_khr make_semaphore(void)
{
    return EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, PROPERTIES(BINARY), NULL);
}

static cl_event signal_behind(cl_command_queue into, cl_semaphore_khr semaphore, cl_event gate)
{
    cl_event event;
    assert_ok(
        EXTENSION(clEnqueueSignalSemaphoresKHR)(into, 1, &semaphore, NULL, gate != NULL, gate ? &gate : NULL, &event));
    return event;
}

static cl_event wait_for(cl_command_queue into, cl_uint count, const cl_semaphore_khr *semaphores)
{
    cl_event event;
    assert_ok(EXTENSION(clEnqueueWaitSemaphoresKHR)(into, count, semaphores, NULL, 0, NULL, &event));
    return event;
}

static cl_ulong payload_of(cl_semaphore_khr semaphore)
{
    return NUMBER(EXTENSION(clGetSemaphoreInfoKHR), semaphore, CL_SEMAPHORE_PAYLOAD_KHR);
}

TEST(a_wait_needs_every_signal_whichever_was_enqueued_first, "SOFTCL_THREADS=1")
{
    cl_semaphore_khr both[] = {make_semaphore(), make_semaphore()};
    cl_event gate = make_user_event(), early = signal_behind(make_queue(0), both[0], gate);
    cl_event wait = wait_for(queue, 2, both), late = signal_behind(make_queue(0), both[1], NULL);
    assert_ok(clWaitForEvents(1, &late));
    assert_int_equal(status_of(wait), CL_QUEUED);
    assert_int_equal(payload_of(both[0]), 0);
    assert_int_equal(payload_of(both[1]), 1);
    assert_ok(EXTENSION(clReleaseSemaphoreKHR)(both[0]));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clWaitForEvents(1, &wait));
    assert_int_equal(status_of(early), CL_COMPLETE);
    assert_int_equal(payload_of(both[1]), 0);
}

TEST(two_queues_take_turns)
{
    cl_semaphore_khr ping = make_semaphore(), pong = make_semaphore();
    cl_command_queue other = make_queue(0);
    enum { TURNS = 200 };
    char relay[2 * TURNS + 1] = "x";
    for (int i = 0; i < TURNS; i++) {
        wait_for(other, 1, &ping);
        assert_ok(clEnqueueSVMMemcpy(other, CL_FALSE, &relay[2 * i + 2], &relay[2 * i + 1], 1, 0, NULL, NULL));
        signal_behind(other, pong, NULL);
    }
    for (int i = 0; i < TURNS; i++) {
        assert_ok(clEnqueueSVMMemcpy(queue, CL_FALSE, &relay[2 * i + 1], &relay[2 * (size_t)i], 1, 0, NULL, NULL));
        signal_behind(queue, ping, NULL);
        wait_for(queue, 1, &pong);
    }
    assert_ok(clFinish(queue));
    assert_int_equal(relay[sizeof relay - 1], 'x');
}

TEST(a_failed_signal_fails_its_wait)
{
    cl_semaphore_khr semaphore = make_semaphore();
    cl_event gate = make_user_event();
    signal_behind(make_queue(0), semaphore, gate);
    cl_event wait = wait_for(queue, 1, &semaphore);
    assert_ok(clSetUserEventStatus(gate, -1));
    assert_refused(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "failed", clWaitForEvents(1, &wait));
}

#define assert_unmade(code, reason, ...)                                                                               \
    assert_refused(code, reason,                                                                                       \
                   NOT_MADE(EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, PROPERTIES(__VA_ARGS__), &status)))

TEST(a_semaphore_has_a_type_and_one_device, "SOFTCL_DEVICES=2")
{
    cl_device_id devices[2];
    assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    const uintptr_t list = CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, second = (uintptr_t)devices[1];
    assert_unmade(CL_INVALID_VALUE, "lacks", list, second, 0);
    assert_unmade(CL_INVALID_PROPERTY, "twice", BINARY, BINARY);
    assert_unmade(CL_INVALID_PROPERTY, "must name one", BINARY);
    assert_unmade(CL_INVALID_DEVICE, "only one", BINARY, list, second, second, 0);
    cl_semaphore_khr semaphore =
        EXTENSION(clCreateSemaphoreWithPropertiesKHR)(context, PROPERTIES(list, second, 0, BINARY), NULL);
    assert_refused(CL_INVALID_COMMAND_QUEUE, "another device",
                   EXTENSION(clEnqueueSignalSemaphoresKHR)(make_queue(0), 1, &semaphore, NULL, 0, NULL, NULL));
    assert_ok(EXTENSION(clReleaseSemaphoreKHR)(semaphore));
    assert_refused(CL_INVALID_SEMAPHORE_KHR, "not a live", EXTENSION(clRetainSemaphoreKHR)(semaphore));
}
