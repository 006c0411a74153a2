/* Calls a command's hooks, and decides whether its steps are worth sharing. */
#include "runtime/schedule/execute.h"

#include "runtime/base/clock.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/trace.h"
#include "runtime/schedule/observer.h"
#include "runtime/schedule/parallel_for.h"
#include "runtime/schedule/scheduler.h"

#include <stdlib.h>

/* A cheap command first runs this fraction of one thread's share, to check that it is as cheap as was guessed. */
enum { TRIAL_FRACTION = 4 };

struct progress {
    cl_int status;
    uint64_t done_steps;
    uint64_t busy_ns;
    uint64_t now_ns;
};

/* Launches keep their own accounts, in command buffers too. */
static bool is_transfer(cl_event event)
{
    return event->command && event->command->step_count && !event->command->name &&
           event->type != CL_COMMAND_COMMAND_BUFFER_KHR && event->type != CL_COMMAND_NATIVE_KERNEL;
}

/* Called without the lock, and returns with it. */
static void complete(cl_event event, const struct progress *progress)
{
    event->times_ns[SCL_MOMENT_COMPLETED] = progress->now_ns;
    if (scl_tracing)
        scl_trace_command(scl_event_name(event), event->queue, event->times_ns[SCL_MOMENT_QUEUED],
                          event->times_ns[SCL_MOMENT_STARTED], progress->now_ns, progress->status);
    if (scl_profiler && is_transfer(event))
        scl_accounts_add(scl_accounts_find(SCL_ACCOUNT_TRANSFER, scl_event_name(event)),
                         progress->now_ns - event->times_ns[SCL_MOMENT_STARTED]);
    if (event->command)
        event->command->hooks->finish(event->command, progress->status);
    if (scl_schedule_observer)
        scl_schedule_observer->ended(event, progress->status);
    scl_scheduler_lock();
    scl_event_end(event, progress->status);
}

void scl_execute_unlock(cl_event ended)
{
    scl_scheduler_unlock();
    if (ended)
        scl_object_drop(&ended->object);
}

static uint64_t begin_work(const struct scl_command *command)
{
    return command->discounts_waits ? scl_clock_thread_ns() : 0;
}

static uint64_t end_work(const struct scl_command *command, uint64_t busy_ns, uint64_t start_thread_ns)
{
    return command->discounts_waits ? scl_clock_without_waits_ns(busy_ns, start_thread_ns) : busy_ns;
}

/* Called with the lock. If this thread is the last to leave the round, returns true without the lock. */
static bool take_part(cl_event event, cl_event ended, struct progress *progress)
{
    struct scl_parallel_for *parallel = event->parallel;
    unsigned range = scl_scheduler_take_range(event);
    scl_execute_unlock(ended);
    uint64_t start_thread_ns = begin_work(event->command);
    uint64_t busy_ns = scl_parallel_for_work(parallel, range);
    if (scl_tracing)
        scl_trace_span("worker", scl_event_name(event), NULL, scl_clock_now_ns() - busy_ns);
    busy_ns = end_work(event->command, busy_ns, start_thread_ns);
    scl_scheduler_lock();
    scl_scheduler_unqueue(event);
    parallel->busy_ns += busy_ns;
    if (--parallel->thread_count > 0)
        return false;
    event->parallel = NULL;
    scl_scheduler_unlock();
    *progress =
        (struct progress){.status = parallel->status, .busy_ns = parallel->busy_ns, .now_ns = scl_clock_now_ns()};
    free(parallel);
    return true;
}

static void run_alone(struct scl_command *command, struct progress *progress, uint64_t count)
{
    uint64_t before_ns = progress->now_ns, start_thread_ns = begin_work(command);
    progress->status = command->hooks->run(command, progress->done_steps, count);
    if (scl_tracing)
        scl_trace_span("worker", scl_event_name(command->event), NULL, before_ns);
    progress->done_steps += count;
    progress->now_ns = scl_clock_now_ns();
    progress->busy_ns += end_work(command, progress->now_ns - before_ns, start_thread_ns);
}

/* Runs all the steps, or returns how the rest of them are to be shared. */
static struct scl_parallel_for *run_or_share(struct scl_command *command, unsigned most_threads,
                                             struct progress *progress)
{
    uint64_t steps = command->step_count, cost_ns = command->cost_ns;
    /* After a trial of one of two steps, there would be nothing to share. */
    bool can_share = steps > (cost_ns < SCL_PARALLEL_NS ? 2 : 1) && most_threads > 1 && !command->is_solitary;
    if (can_share && cost_ns < SCL_PARALLEL_NS) {
        uint64_t trial_steps = (steps - 1) / TRIAL_FRACTION / most_threads + 1;
        run_alone(command, progress, trial_steps);
        if (progress->status < CL_COMPLETE)
            return NULL;
        cost_ns = progress->busy_ns * ((steps - trial_steps) / trial_steps);
        /* A short trial measures little but the clock and cold caches. */
        can_share = steps - trial_steps > 1 && progress->busy_ns >= SCL_PARALLEL_NS / TRIAL_FRACTION;
    }
    struct scl_parallel_for *parallel =
        can_share ? scl_parallel_for_create(command, progress->done_steps, cost_ns, most_threads) : NULL;
    if (parallel)
        parallel->busy_ns = progress->busy_ns;
    else
        run_alone(command, progress, steps - progress->done_steps);
    return parallel;
}

/* Runs a round, or shares what is left of it. Then it returns true, with the lock. */
static bool start_round(cl_event event, struct progress *progress)
{
    struct scl_command *command = event->command;
    if (command && command->hooks->prepare && progress->status == CL_COMPLETE)
        progress->status = command->hooks->prepare(command);
    bool has_steps = command && command->hooks->run && command->step_count > 0 && progress->status == CL_COMPLETE;
    if (has_steps || event->profiled || scl_tracing)
        progress->now_ns = scl_clock_now_ns();
    if (!event->times_ns[SCL_MOMENT_STARTED])
        event->times_ns[SCL_MOMENT_STARTED] = progress->now_ns;
    struct scl_parallel_for *parallel =
        has_steps ? run_or_share(command, event->queue->device->compute_units, progress) : NULL;
    if (parallel) {
        scl_scheduler_lock();
        scl_scheduler_share(event, parallel);
    }
    return parallel != NULL;
}

/* Returns true, with the lock, if the event must now wait for children. Only its own steps add children, and those are
 * over. */
static bool end_round(cl_event event, const struct progress *progress)
{
    event->times_ns[SCL_MOMENT_ENDED] = progress->now_ns;
    if (event->command)
        event->command->cost_ns = progress->busy_ns;
    if (!event->children)
        return false;
    scl_scheduler_lock();
    scl_event_await_children(event, progress->status);
    return true;
}

static bool has_another_round(struct scl_command *command, struct progress *progress)
{
    progress->done_steps = progress->busy_ns = 0;
    return command && progress->status == CL_COMPLETE && command->hooks->advance && command->hooks->advance(command);
}

/* Frees the lock. Returns whether there is a round to start: one that waited for children may have had its last. */
static bool take_up(cl_event event, cl_event ended, struct progress *progress)
{
    scl_scheduler_unqueue(event);
    bool awaited_children = event->awaits_children;
    progress->status = scl_event_begin(event);
    scl_execute_unlock(ended);
    if (scl_schedule_observer && !awaited_children && progress->status == CL_COMPLETE)
        progress->status = scl_schedule_observer->begun(event);
    if (!awaited_children)
        return true;
    progress->now_ns = scl_clock_now_ns();
    return has_another_round(event->command, progress);
}

cl_event scl_execute(cl_event event, cl_event ended)
{
    struct progress progress = {0};
    bool joins = event->parallel != NULL;
    for (bool has_round = joins || take_up(event, ended, &progress); has_round; joins = false) {
        if ((joins || start_round(event, &progress)) && !take_part(event, joins ? ended : NULL, &progress))
            return NULL;
        if (end_round(event, &progress))
            return NULL;
        has_round = has_another_round(event->command, &progress);
    }
    complete(event, &progress);
    return event;
}
