/* Hands commands to the scheduler. */
#include "icd/base/submit.h"

#include "runtime/check/application/application.h"
#include "runtime/schedule/scheduler.h"

cl_int scl_submit_event(struct scl_call *call, struct scl_submission *submission, cl_event *event_out)
{
    submission->visible = event_out != NULL;
    if (scl_application_is_watched)
        submission->call = scl_application_call(call->name, submission->command ? submission->command->name : NULL);
    cl_event event = scl_event_submit(submission);
    if (!scl_validate_allocated(call, event))
        return call->status;
    if (submission->awaited) {
        scl_scheduler_wait(event);
        scl_application_waited(event, call->name);
        cl_int status = scl_event_report_status(event);
        if (status < CL_COMPLETE) {
            scl_refuse(call, status,
                       status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                           ? "an event that the command waited for has failed"
                           : "an earlier command has failed, so its results are missing");
            /* A call that fails gives no event. */
            if (event_out)
                scl_object_release(&event->object);
        }
        scl_object_drop(&event->object);
    }
    if (event_out && call->status == CL_SUCCESS)
        *event_out = event;
    return call->status;
}

cl_int scl_submit_blocking(struct scl_call *call, cl_command_queue queue, cl_command_type type,
                           struct scl_command *command, bool blocking, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event_out)
{
    if (call->status != CL_SUCCESS || !scl_validate_allocated(call, command))
        return call->status;
    struct scl_submission submission = {queue, type, command, wait_count, wait_list, .awaited = blocking};
    return scl_submit_event(call, &submission, event_out);
}

cl_int scl_submit_nothing(struct scl_call *call, cl_command_queue queue, cl_command_type type, bool blocking,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    struct scl_submission submission = {queue, type, NULL, wait_count, wait_list, .awaited = blocking};
    return scl_submit_event(call, &submission, event_out);
}

cl_int scl_submit(struct scl_call *call, cl_command_queue queue, cl_command_type type, struct scl_command *command,
                  cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    return scl_submit_blocking(call, queue, type, command, false, wait_count, wait_list, event_out);
}
