/* One thread's part in running an event's command. */
#pragma once

#include "runtime/schedule/event.h"

/* Takes a ready event, or joins those that run it, and returns when there is no more for this thread to do.
 *
 * The scheduler's lock is held before and after, but not in between. Returns the event if this thread ended it, else
 * NULL. An event cannot be dropped under the lock, so the result is passed on as `ended` to the next call of either
 * function.
 */
cl_event scl_execute(cl_event event, cl_event ended);

/* Frees the scheduler's lock, and then drops `ended` unless it is NULL. */
void scl_execute_unlock(cl_event ended);
