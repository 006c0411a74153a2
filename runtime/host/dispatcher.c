/* Groups go out in long runs from one counter, which costs little. A runner that stalls gives the rest of its run back,
 * and starts a helper for the earliest group that nobody has, if that is one that must be running. */
#include "runtime/host/dispatcher.h"

#include "runtime/process/stack.h"
#include "runtime/process/thread.h"

#include <stdlib.h>
#include <sys/param.h>

struct scl_runner {
    struct scl_link link;
    struct scl_dispatcher *dispatcher;
    struct scl_runner *starter; /* Of a helper. It waits for the helper to end. */
    unsigned helper_count;
    uint64_t first, end; /* Its run. `first` is exact only once it has stalled. */
    uint64_t returned_first, returned_end;
    bool has_stalled; /* In this run. */
};

void scl_dispatcher_init(struct scl_dispatcher *dispatcher, scl_dispatcher_run_groups *run_groups, void *launch,
                         uint64_t group_count, unsigned units)
{
    *dispatcher = (struct scl_dispatcher){run_groups,
                                          launch,
                                          group_count,
                                          units,
                                          .lock = PTHREAD_MUTEX_INITIALIZER,
                                          .helper_ended = PTHREAD_COND_INITIALIZER};
}

static struct scl_runner *runner_at(struct scl_link *link)
{
    return SCL_ELEMENT(link, struct scl_runner, link);
}

static struct scl_runner *earliest_giver(const struct scl_dispatcher *dispatcher)
{
    struct scl_runner *earliest = NULL;
    for (struct scl_link *link = dispatcher->runners.first; link && dispatcher->giver_count; link = link->next) {
        struct scl_runner *runner = runner_at(link);
        if (runner->returned_first < runner->returned_end &&
            (!earliest || runner->returned_first < earliest->returned_first))
            earliest = runner;
    }
    return earliest;
}

/* Gives the runner the earliest groups that nobody has. Those that were given back do not count against `*left`. */
static bool take_run(struct scl_runner *runner, uint64_t *left)
{
    struct scl_dispatcher *dispatcher = runner->dispatcher;
    struct scl_runner *giver = earliest_giver(dispatcher);
    runner->has_stalled = false;
    if (giver) {
        runner->first = giver->returned_first++;
        runner->end = runner->first + 1;
        dispatcher->giver_count -= giver->returned_first == giver->returned_end;
        return true;
    }
    uint64_t count =
        MIN(MIN(*left, dispatcher->has_stalled ? 1 : UINT64_MAX), dispatcher->group_count - dispatcher->next_group);
    runner->first = dispatcher->next_group;
    runner->end = dispatcher->next_group += count;
    *left -= count;
    return count > 0;
}

/* Frees the lock meanwhile, as does the next. */
static void run(struct scl_runner *runner)
{
    struct scl_dispatcher *dispatcher = runner->dispatcher;
    uint64_t first = runner->first, count = runner->end - first;
    pthread_mutex_unlock(&dispatcher->lock);
    bool succeeded = dispatcher->run_groups(dispatcher->launch, runner, first, count);
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->has_failed |= !succeeded;
}

static void retire(struct scl_runner *runner)
{
    struct scl_dispatcher *dispatcher = runner->dispatcher;
    scl_list_remove(&dispatcher->runners, &runner->link);
    while (runner->helper_count)
        pthread_cond_wait(&dispatcher->helper_ended, &dispatcher->lock);
}

bool scl_dispatcher_run(struct scl_dispatcher *dispatcher, uint64_t count)
{
    struct scl_runner runner = {.dispatcher = dispatcher};
    pthread_mutex_lock(&dispatcher->lock);
    scl_list_append(&dispatcher->runners, &runner.link);
    while (!dispatcher->has_failed && take_run(&runner, &count))
        run(&runner);
    retire(&runner);
    bool succeeded = !dispatcher->has_failed;
    pthread_mutex_unlock(&dispatcher->lock);
    return succeeded;
}

static void *help(void *argument)
{
    struct scl_runner *helper = argument;
    struct scl_dispatcher *dispatcher = helper->dispatcher;
    scl_stack_allow_switching();
    pthread_mutex_lock(&dispatcher->lock);
    run(helper);
    retire(helper);
    helper->starter->helper_count--;
    pthread_cond_broadcast(&dispatcher->helper_ended);
    pthread_mutex_unlock(&dispatcher->lock);
    free(helper);
    return NULL;
}

static bool needs_helper(const struct scl_dispatcher *dispatcher)
{
    const struct scl_runner *giver = earliest_giver(dispatcher);
    uint64_t wanted = giver ? giver->returned_first : dispatcher->next_group;
    unsigned earlier = 0;
    for (struct scl_link *link = dispatcher->runners.first; link; link = link->next)
        earlier += runner_at(link)->first < wanted;
    return wanted < dispatcher->group_count && earlier < dispatcher->units;
}

/* After a shortage, the next stall tries again. */
static void start_helper(struct scl_runner *starter)
{
    struct scl_runner *helper = malloc(sizeof *helper);
    if (!helper)
        return;
    *helper = (struct scl_runner){.dispatcher = starter->dispatcher, .starter = starter};
    if (!scl_thread_start("softcl-helper", help, helper)) {
        free(helper);
        return;
    }
    starter->helper_count++;
    scl_list_append(&starter->dispatcher->runners, &helper->link);
    take_run(helper, &(uint64_t){1});
}

bool scl_dispatcher_stall(struct scl_runner *runner, uint64_t group)
{
    struct scl_dispatcher *dispatcher = runner->dispatcher;
    pthread_mutex_lock(&dispatcher->lock);
    if (group + 1 < runner->end) {
        runner->returned_first = group + 1;
        runner->returned_end = runner->end;
        dispatcher->giver_count++;
    }
    runner->first = group;
    runner->end = group + 1;
    bool goes_on = !dispatcher->has_failed;
    /* At first, one of the scheduler's threads may still be on its way. */
    if (goes_on && runner->has_stalled && needs_helper(dispatcher))
        start_helper(runner);
    runner->has_stalled = dispatcher->has_stalled = true;
    pthread_mutex_unlock(&dispatcher->lock);
    return goes_on;
}

uint64_t scl_dispatcher_count_run(const struct scl_runner *runner, uint64_t first)
{
    return runner->end - first;
}

bool scl_dispatcher_has_stalled(const struct scl_runner *runner)
{
    return runner->has_stalled;
}

bool scl_dispatcher_is_helper(const struct scl_runner *runner)
{
    return runner->starter != NULL;
}
