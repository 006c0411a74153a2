/* What the API tells the checker about the application. Each function does nothing unless the checker is on.
 *
 * This folder finds the bugs that lie between commands and on the host: docs/checker-host.md. Thread-safe.
 */
#pragma once

#include "runtime/memory/mapping.h"
#include "runtime/schedule/event.h"

/* Constant once the platform exists. */
extern bool scl_application_is_watched;

/* Call it once, before any context exists. */
void scl_application_attach(void);

/* The call that this thread is in, as runtime/check/calls.h numbers it. `kernel` may be NULL. */
uint32_t scl_application_call(const char *name, const char *kernel);

void scl_application_flush(cl_command_queue queue);

/* For each event of clWaitForEvents, and only while the checker is on. */
void scl_application_begin_wait(cl_event event);

/* These tell of what the host has learnt. `name` is the call's. */
void scl_application_waited(cl_event event, const char *name);
void scl_application_queried(cl_event event, cl_int status, const char *name);
void scl_application_learn_all(void);

/* They go around a wait for all that is in a queue. The second takes the result of the first. */
struct scl_node *scl_application_begin_finish(cl_command_queue queue);
void scl_application_end_finish(struct scl_node *finish, const char *name);

/* Follows the adding of a destructor callback, which tells the host that the object's commands have ended. */
void scl_application_expect_destructor(struct scl_object *object, struct scl_destructors *destructors);

void scl_application_create_user_event(cl_event event);
void scl_application_end_user_event(cl_event event);

/* A blocking map has failed, perhaps only after it ran. The memory object is NULL for SVM. */
void scl_application_cancel_map(const struct scl_mapping *mapping);

/* Comes before the host frees a shared allocation. */
void scl_application_check_free(const void *pointer, const char *name);

/* Warns that the call relies on something that OpenCL does not promise. */
void scl_application_warn(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

extern const struct scl_fork_handlers scl_application_fork_handlers;
