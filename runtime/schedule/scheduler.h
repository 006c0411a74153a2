/* Who runs what: the pool of workers, the application's threads that help while they wait, and the scheduler's lock.
 *
 * A ready event joins a ready queue. A costly one calls a worker at once. A cheap one calls nobody, because its own
 * thread will most likely wait for it next and run it sooner than a worker could wake; one idle worker looks in now and
 * then, so it runs even if nobody waits or flushes. Workers take nothing while as many threads run as there are compute
 * units.
 *
 * The lock is taken a few times for each command, and never for a step.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/schedule/event.h"

/* Starts the first worker, unless it exists. Returns false if it cannot. The others start when there is work. */
bool scl_scheduler_ensure_one(void);

/* Has the workers start on whatever is ready. */
void scl_scheduler_flush(void);

/* Returns the event's last status, once it has ended. The caller has a reference. */
cl_int scl_scheduler_wait(cl_event event);

/* Waits for all that is in the queue now. The caller holds it, since a callback may release it meanwhile. */
void scl_scheduler_finish(cl_command_queue queue);

void scl_scheduler_lock(void);

/* Also calls the threads that the ready events need. */
void scl_scheduler_unlock(void);

/* The rest require the lock. */
void scl_scheduler_make_ready(cl_event event, bool urgent);

/* Tells of a command that was just enqueued, ready or not, and that its thread is not about to wait for. A costly one
 * makes every cheap event that is ready urgent, since it may be waiting for one of them. */
void scl_scheduler_expect(uint64_t cost_ns);

void scl_scheduler_share(cl_event event, struct scl_parallel_for *parallel);
unsigned scl_scheduler_take_range(cl_event event);

/* Does nothing if the event is in no ready queue. */
void scl_scheduler_unqueue(cl_event event);
void scl_scheduler_release_waiters(cl_event event);

extern const struct scl_fork_handlers scl_scheduler_fork_handlers;
