/* Shares the steps of one command among threads.
 *
 * Each thread takes a range, which starts with an equal share of the steps. It works from the front, and when its range
 * is empty it steals the back half of the nearest. Ranges that nobody took are emptied in the same way. So a thread
 * touches only its own cache line until it runs out.
 */
#pragma once

#include "runtime/schedule/command.h"

#include <stdalign.h>
#include <stdatomic.h>

/* Work that would take one thread less than this is not worth the attention of a second. */
#define SCL_PARALLEL_NS 15000

struct scl_thread_range {
    /* The first grain in the low half and the end in the high one. Its thread raises the first and thieves lower the
     * end, both by compare-and-swap. Only its thread refills it, and only when it is empty. */
    alignas(64) _Atomic uint64_t run;
    bool taken; /* Guarded by the scheduler's lock. */
};

struct scl_parallel_for {
    struct scl_command *command;
    uint64_t first_step;
    uint64_t grain_steps; /* 1, unless there are too many steps to count in 32 bits. */
    uint32_t first_chunk; /* How many grains a thread runs before it has timed any. */
    unsigned range_count;
    _Atomic cl_int status; /* Any thread whose steps fail sets it. */

    /* Guarded by the scheduler's lock. */
    alignas(64) unsigned free_ranges;
    unsigned thread_count;
    uint64_t busy_ns;

    struct scl_thread_range ranges[];
};

/* Shares the steps from `first_step` on, which are thought to take `cost_ns`, among at most `most_threads`. Returns
 * NULL without memory. free() destroys it. */
struct scl_parallel_for *scl_parallel_for_create(struct scl_command *command, uint64_t first_step, uint64_t cost_ns,
                                                 unsigned most_threads);

/* Requires the scheduler's lock, and a free range. `cpu` is the one that the calling thread is on. */
unsigned scl_parallel_for_take_range(struct scl_parallel_for *parallel, int cpu);

/* Runs steps until none is left to begin, and returns the time that they took. Hold no lock. */
uint64_t scl_parallel_for_work(struct scl_parallel_for *parallel, unsigned range);
