/* The one path from an entry point into a queue. */
#pragma once

#include "icd/base/call.h"
#include "runtime/schedule/event.h"

/* Enqueues `command` behind a checked wait list, gives the application its event if `event_out` is not NULL, and
 * returns the call's status. It takes the command whatever happens. A NULL command means that the call has been
 * refused, or else that memory ran out. */
cl_int scl_submit(struct scl_call *call, cl_command_queue queue, cl_command_type type, struct scl_command *command,
                  cl_uint wait_count, const cl_event *wait_list, cl_event *event_out);

/* The same, and if `blocking`, waits for the command to end. */
cl_int scl_submit_blocking(struct scl_call *call, cl_command_queue queue, cl_command_type type,
                           struct scl_command *command, bool blocking, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event_out);

/* The same for a command that has no work to do, because the host and all the devices share one memory. */
cl_int scl_submit_nothing(struct scl_call *call, cl_command_queue queue, cl_command_type type, bool blocking,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event_out);

/* The general form. Its command is NULL for a marker. It sets the submission's `visible`, and waits if `awaited`. */
cl_int scl_submit_event(struct scl_call *call, struct scl_submission *submission, cl_event *event_out);
