/* The entry points of events. */
#include "runtime/schedule/event.h"

#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "runtime/check/application/application.h"
#include "runtime/schedule/callback.h"
#include "runtime/schedule/scheduler.h"

#include <sys/param.h>

cl_event clCreateUserEvent(cl_context context, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    cl_event event = scl_validate_context(&call, context) ? scl_event_create_user(context) : NULL;
    scl_application_create_user_event(event);
    return scl_return(&call, event, status_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_event(&call, event))
        return call.status;
    if (event->type != CL_COMMAND_USER)
        scl_refuse(&call, CL_INVALID_EVENT, "event is a command's, not a user event");
    else if (status > CL_COMPLETE)
        scl_refuse(&call, CL_INVALID_VALUE, "execution_status (%d) must be CL_COMPLETE or negative", status);
    if (call.status != CL_SUCCESS)
        return call.status;
    scl_application_end_user_event(event);
    if (!scl_event_end_user(event, status))
        scl_refuse(&call, CL_INVALID_OPERATION, "the event's status has already been set");
    return call.status;
}

cl_int clRetainEvent(cl_event event)
{
    struct scl_call call = {.name = __func__};
    if (scl_validate_event(&call, event))
        scl_object_retain(&event->object);
    return call.status;
}

cl_int clReleaseEvent(cl_event event)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_event(&call, event) ? scl_release(&call, &event->object) : call.status;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_event_list(&call, num_events, event_list))
        return call.status;
    /* Callbacks may release the events while this thread waits. */
    for (cl_uint i = 0; i < num_events; i++) {
        scl_object_hold(&event_list[i]->object);
        if (scl_application_is_watched)
            scl_application_begin_wait(event_list[i]);
    }
    for (cl_uint i = 0; i < num_events; i++) {
        scl_scheduler_wait(event_list[i]);
        scl_application_waited(event_list[i], call.name);
        cl_int status = scl_event_report_status(event_list[i]);
        if (status < CL_COMPLETE && call.status == CL_SUCCESS)
            scl_refuse(&call, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                       "event_list[%u] failed with %d, or follows a command that did", i, status);
        scl_object_drop(&event_list[i]->object);
    }
    return call.status;
}

cl_int clSetEventCallback(cl_event event, cl_int status, scl_event_callback callback, void *user_data)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_event(&call, event) || !scl_validate_pointer(&call, "pfn_notify", (const void *)callback))
        return call.status;
    /* OpenCL 1.1 has callbacks for completion only. */
    cl_int earliest = scl_profile()->version < 120 ? CL_COMPLETE : CL_SUBMITTED;
    if (status < CL_COMPLETE || status > earliest)
        scl_refuse(&call, CL_INVALID_VALUE, "command_exec_callback_type (%d) must be from 0 to %d", status, earliest);
    else if (!scl_callback_add(event, status, callback, user_data))
        scl_validate_allocated(&call, NULL);
    return call.status;
}

static cl_int query_status(const struct scl_call *call, cl_event event)
{
    cl_int status = scl_event_report_status(event);
    scl_application_queried(event, status, call->name);
    return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_event(&call, event))
        return call.status;

    switch (query) {
    case CL_EVENT_COMMAND_QUEUE:
        return SCL_REPLY(&reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return SCL_REPLY(&reply, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return SCL_REPLY(&reply, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return SCL_REPLY(&reply, cl_int, query_status(&call, event));
    case CL_EVENT_REFERENCE_COUNT:
        return SCL_REPLY(&reply, cl_uint, scl_object_references(&event->object));
    default:
        return scl_reply_unknown(&reply, query);
    }
}

static bool check_profiled(struct scl_call *call, cl_event event)
{
    if (!event->profiled)
        return scl_refuse(call, CL_PROFILING_INFO_NOT_AVAILABLE,
                          "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    cl_int status = event->status;
    if (status == CL_COMPLETE)
        scl_application_queried(event, status, NULL);
    return status == CL_COMPLETE ||
           scl_refuse(call, CL_PROFILING_INFO_NOT_AVAILABLE, "the event's status (%d) is not CL_COMPLETE", status);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t capacity_bytes, void *value,
                               size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_event(&call, event) || !check_profiled(&call, event) ||
        (query == CL_PROFILING_COMMAND_COMPLETE && !scl_reply_since(&reply, query, 200)))
        return call.status;
    if (query < CL_PROFILING_COMMAND_QUEUED || query > CL_PROFILING_COMMAND_COMPLETE)
        return scl_reply_unknown(&reply, query);
    return SCL_REPLY(&reply, cl_ulong, event->times_ns[query - CL_PROFILING_COMMAND_QUEUED]);
}
