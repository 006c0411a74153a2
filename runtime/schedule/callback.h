/* The application's callbacks on events. One thread runs them all, in the order in which they became due, so a
 * callback never runs inside a call of the application's, never holds up a command, and never recurses. */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/schedule/event.h"

typedef void(CL_CALLBACK *scl_event_callback)(cl_event event, cl_int status, void *user_data);

/* Has `function` called once the event has reached `status` or has failed. Returns false without memory. */
bool scl_callback_add(cl_event event, cl_int status, scl_event_callback function, void *user_data);

/* Hands over the callbacks that the event's status makes due. Requires the scheduler's lock. */
void scl_callback_post_due(cl_event event);

/* For an event that is dying. Only a user event that never ended has any left. */
void scl_callback_discard_all(cl_event event);

extern const struct scl_fork_handlers scl_callback_fork_handlers;
