/* Notices that a group has been spinning for a while, and lets other groups and threads run. */
#include "runtime/base/clock.h"
#include "runtime/host/dispatcher.h"
#include "runtime/host/worker.h"
#include "runtime/host/worker_state.h"

#include <sched.h>
#include <sys/param.h>

/* The pauses grow, since a long loop that waits for nobody looks the same. */
enum { CALLS_PER_LOOK = 32, LEAST_PAUSE_NS = 50000, MOST_PAUSE_NS = 1000000 };

void scl_host_spin_stall(struct scl_worker *worker)
{
    struct scl_worker_state *state = scl_worker_state(worker);
    struct scl_stall *stall = &state->stall;
    if (++stall->calls % CALLS_PER_LOOK)
        return;
    uint64_t now_ns = scl_clock_now_ns();
    if (!stall->since_ns || stall->group != worker->group)
        *stall = (struct scl_stall){.group = worker->group, .since_ns = now_ns, .next_ns = now_ns + LEAST_PAUSE_NS};
    if (now_ns < stall->next_ns)
        return;
    if (state->groups->deadline_ns && now_ns >= state->groups->deadline_ns)
        scl_fault_abort(SCL_ABORT_TIMEOUT);
    if (state->groups->runner) {
        worker->stops_after_group = true;
        if (!scl_dispatcher_stall(state->groups->runner, worker->group))
            scl_fault_abort(SCL_ABORT_ABANDONED);
    }
    /* The awaited group's thread may be waiting for this CPU. */
    sched_yield();
    stall->next_ns = scl_clock_now_ns() + MIN(MAX((now_ns - stall->since_ns) / 4, LEAST_PAUSE_NS), MOST_PAUSE_NS);
}
