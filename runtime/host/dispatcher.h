/* Hands out the groups of a launch whose work-items may wait for each other.
 *
 * Groups start in rising order, so one can always wait for an earlier one. If one stalls, the earliest unfinished
 * groups all get to run, as many as there are compute units: on further threads, if the scheduler's are busy.
 */
#pragma once

#include "runtime/base/list.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* A thread's part in the launch. */
struct scl_runner;

/* Runs consecutive groups, but none after one for which it called scl_dispatcher_stall. Returns false if they fail. */
typedef bool scl_dispatcher_run_groups(void *launch, struct scl_runner *runner, uint64_t first, uint64_t count);

struct scl_dispatcher {
    scl_dispatcher_run_groups *run_groups;
    void *launch;
    uint64_t group_count;
    unsigned units;

    pthread_mutex_t lock; /* Guards the rest, and the runners. */
    pthread_cond_t helper_ended;
    uint64_t next_group;
    struct scl_list runners;
    unsigned giver_count; /* Runners that have given back groups which nobody has taken yet. */
    bool has_stalled;     /* From then on, groups go out one by one. */
    bool has_failed;
};

void scl_dispatcher_init(struct scl_dispatcher *dispatcher, scl_dispatcher_run_groups *run_groups, void *launch,
                         uint64_t group_count, unsigned units);

/* Runs the next `count` groups, or those that are left. Any number of threads may call it at once. When calls for
 * `group_count` in all have returned, every group has run. Returns false if the launch has failed. */
bool scl_dispatcher_run(struct scl_dispatcher *dispatcher, uint64_t count);

/* To be called now and then while the runner's group spins. Returns false if the launch has failed elsewhere. */
bool scl_dispatcher_stall(struct scl_runner *runner, uint64_t group);

/* How many groups the runner has just run, from `first` on, and whether one stalled. Only for its own thread. */
uint64_t scl_dispatcher_count_run(const struct scl_runner *runner, uint64_t first);
bool scl_dispatcher_has_stalled(const struct scl_runner *runner);

/* Whether its thread was started for one group, and ends after that. */
bool scl_dispatcher_is_helper(const struct scl_runner *runner);
