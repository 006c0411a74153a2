/* Range stealing. */
#include "runtime/schedule/parallel_for.h"

#include "runtime/base/clock.h"
#include "runtime/schedule/placement.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    CHUNK_NS = 40000, /* A chunk should last about this long: enough to hide its cost, and little to wait for. */
    RANGE_NS = SCL_PARALLEL_NS / 3, /* The least work that earns a range. */
    MAX_GRAINS = 1 << 30,
};

struct run {
    uint32_t first, end;
};

static uint64_t pack(struct run run)
{
    return (uint64_t)run.end << 32 | run.first;
}

static struct run unpack(uint64_t word)
{
    return (struct run){(uint32_t)word, (uint32_t)(word >> 32)};
}

struct scl_parallel_for *scl_parallel_for_create(struct scl_command *command, uint64_t first_step, uint64_t cost_ns,
                                                 unsigned most_threads)
{
    uint64_t steps = command->step_count - first_step;
    uint64_t grain_steps = (steps - 1) / MAX_GRAINS + 1, grains = (steps - 1) / grain_steps + 1;
    /* By powers of two, so that the ranges stay the same when the guess changes a little. */
    uint64_t earned = cost_ns / RANGE_NS + 1;
    earned = earned < most_threads ? (uint64_t)1 << (63 - __builtin_clzll(earned)) : earned;
    unsigned range_count = (unsigned)MIN(MIN(most_threads, grains), earned);
    struct scl_parallel_for *parallel =
        aligned_alloc(alignof(struct scl_parallel_for), sizeof *parallel + range_count * sizeof *parallel->ranges);
    if (!parallel)
        return NULL;
    *parallel = (struct scl_parallel_for){
        .command = command,
        .first_step = first_step,
        .grain_steps = grain_steps,
        .first_chunk = (uint32_t)MIN(grains * CHUNK_NS / MAX(cost_ns, 1) + 1, grains),
        .range_count = range_count,
        .free_ranges = range_count,
    };
    for (unsigned i = 0; i < range_count; i++) {
        struct run run = {(uint32_t)(grains * i / range_count), (uint32_t)(grains * (i + 1) / range_count)};
        atomic_init(&parallel->ranges[i].run, pack(run));
        parallel->ranges[i].taken = false;
    }
    return parallel;
}

unsigned scl_parallel_for_take_range(struct scl_parallel_for *parallel, int cpu)
{
    unsigned preferred = scl_placement_prefer(parallel->range_count, cpu), range = preferred;
    for (unsigned distance = 1; range >= parallel->range_count || parallel->ranges[range].taken; distance++)
        range = preferred ^ distance;
    scl_placement_keep(parallel->range_count, range);
    parallel->ranges[range].taken = true;
    parallel->free_ranges--;
    parallel->thread_count++;
    return range;
}

/* Takes up to `chunk` grains, but leaves most of a short run to be stolen. Returns an empty run when there is none. */
static struct run take_front(struct scl_thread_range *range, uint32_t chunk)
{
    uint64_t word = atomic_load_explicit(&range->run, memory_order_relaxed);
    for (;;) {
        struct run run = unpack(word);
        uint32_t left = run.end - run.first;
        if (left == 0)
            return run;
        uint32_t count = MIN(MIN(chunk, left), MAX(left / 4, chunk / 32) + 1);
        if (atomic_compare_exchange_weak(&range->run, &word, pack((struct run){run.first + count, run.end})))
            return (struct run){run.first, run.first + count};
    }
}

static bool steal_from(struct scl_thread_range *victim, struct scl_thread_range *thief)
{
    uint64_t word = atomic_load_explicit(&victim->run, memory_order_relaxed);
    for (;;) {
        struct run run = unpack(word);
        if (run.first == run.end)
            return false;
        uint32_t middle = run.first + (run.end - run.first) / 2;
        if (atomic_compare_exchange_weak(&victim->run, &word, pack((struct run){run.first, middle}))) {
            thief->run = pack((struct run){middle, run.end});
            return true;
        }
    }
}

/* Tries the other range of its pair, then the rest of its four, and so on, so that thieves do not crowd one victim,
 * and take what lies in their own cache or NUMA node first. */
static bool steal(struct scl_parallel_for *parallel, unsigned range)
{
    for (unsigned distance = 1; distance < 2 * parallel->range_count; distance++) {
        unsigned victim = range ^ distance;
        if (victim < parallel->range_count && steal_from(&parallel->ranges[victim], &parallel->ranges[range]))
            return true;
    }
    return false;
}

static void run_grains(struct scl_parallel_for *parallel, struct run run)
{
    struct scl_command *command = parallel->command;
    uint64_t first = parallel->first_step + run.first * parallel->grain_steps;
    uint64_t count = MIN((run.end - run.first) * parallel->grain_steps, command->step_count - first);
    cl_int status = command->hooks->run(command, first, count);
    if (status < CL_COMPLETE)
        parallel->status = status;
}

uint64_t scl_parallel_for_work(struct scl_parallel_for *parallel, unsigned range)
{
    uint64_t start_ns = scl_clock_now_ns(), now_ns = start_ns;
    uint32_t chunk = parallel->first_chunk;
    while (parallel->status == CL_COMPLETE) {
        struct run run = take_front(&parallel->ranges[range], chunk);
        if (run.first == run.end) {
            if (!steal(parallel, range))
                break;
            continue;
        }
        run_grains(parallel, run);
        uint64_t before_ns = now_ns;
        now_ns = scl_clock_now_ns();
        /* It grows by steps, because a few quick grains say little about the next. */
        uint64_t fitting = (uint64_t)(run.end - run.first) * CHUNK_NS / (now_ns - before_ns + 1) + 1;
        chunk = (uint32_t)MIN(MIN(fitting, (uint64_t)chunk * 4), MAX_GRAINS);
    }
    return now_ns - start_ns;
}
