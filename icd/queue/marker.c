/* Markers and barriers: events with nothing to run. */
#include "icd/base/submit.h"
#include "icd/base/validate.h"

static cl_int submit(struct scl_call *call, cl_command_queue queue, cl_command_type type, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event_out)
{
    struct scl_submission submission = {
        queue,
        type,
        NULL,
        wait_count,
        wait_list,
        .follows_all = wait_count == 0,
        .precedes_all = type == CL_COMMAND_BARRIER,
    };
    return scl_submit_event(call, &submission, event_out);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_version(&call, 120) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    return submit(&call, queue, CL_COMMAND_MARKER, wait_count, wait_list, event_out);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                                    cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_version(&call, 120) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    return submit(&call, queue, CL_COMMAND_BARRIER, wait_count, wait_list, event_out);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_pointer(&call, "event", (const void *)event_out))
        return call.status;
    return submit(&call, queue, CL_COMMAND_MARKER, 0, NULL, event_out);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_queue(&call, queue) ? submit(&call, queue, CL_COMMAND_BARRIER, 0, NULL, NULL) : call.status;
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint num_events, const cl_event *event_list)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_queue(&call, queue) || !scl_validate_event_list(&call, num_events, event_list))
        return call.status;
    return submit(&call, queue, CL_COMMAND_BARRIER, num_events, event_list, NULL);
}
