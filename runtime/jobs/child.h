/* Runs the compiler's jobs in child processes, under caps on their memory and time. Thread-safe.
 *
 * A child runs one job at a time, so whatever befalls it fails no other. One stays for the next job, and more are
 * started while jobs overlap.
 */
#pragma once

#include "abi/channel.h"
#include "abi/job.h"
#include "runtime/base/fork.h"

/* Runs the job in `program`, which loads `library`. A crash, or a cap that is passed, gives a result that has not
 * succeeded, with a log.
 *
 * `greeting` is that of the child. Unless it is ready, no child could be started, and `result` is still empty.
 */
void scl_child_run(const char *program, const char *library, struct scl_bytes job, struct scl_record *result,
                   struct scl_channel_greeting *greeting);

/* Whether this process has had a child that was ready. */
bool scl_child_has_worked(void);

extern const struct scl_fork_handlers scl_child_fork_handlers;
