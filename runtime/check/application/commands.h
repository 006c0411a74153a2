/* Follows each command from its enqueuing to its end. The functions take the lock. */
#pragma once

#include "runtime/check/application/region.h"
#include "runtime/schedule/observer.h"

/* The hooks of runtime/schedule/observer.h. */
bool scl_commands_create(cl_event event, const struct scl_submission *submission);
void scl_commands_link(cl_event event, const struct scl_submission *submission);
void scl_commands_follow(cl_event event, cl_event earlier);
cl_int scl_commands_begin(cl_event event);
cl_int scl_commands_begin_part(cl_event event, const struct scl_command *part, struct scl_bytes *script);
void scl_commands_end_part(cl_event event, cl_int status);
void scl_commands_end(cl_event event, cl_int status);
void scl_commands_destroy(cl_event event);
void scl_commands_destroy_queue(cl_command_queue queue);

/* Whether any kind is looked for that needs the order of commands. */
bool scl_commands_are_ordered(void);

/* The host begins to wait for something. It needs no lock. */
void scl_commands_count_wait(void);

/* For a user event of the host's. */
void scl_commands_create_user(cl_event event);
void scl_commands_end_user(cl_event event);

/* NULL for an event that has no place in the order. It needs no lock. */
struct scl_node *scl_commands_node(cl_event event);

/* Counts a query of its status, and returns how many came before. It needs no lock. */
unsigned scl_commands_count_query(cl_event event);

/* A running launch can reach this memory, or with NULL, any of the host's. Returns false without memory. */
bool scl_commands_reach(cl_event event, struct scl_shadow *shadow);

/* A launch has touched these bytes, which without a shadow are variables of the module with this serial. Takes the
 * ranges. */
void scl_commands_touch(cl_event event, struct scl_shadow *shadow, uint64_t module,
                        struct scl_ranges touched[SCL_TOUCH_COUNT]);

/* For a child process. Requires the lock. */
void scl_commands_abandon_all(void);
