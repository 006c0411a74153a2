/* Range stealing. */
#include "runtime/schedule/parallel_for.h"

#include "runtime/base/clock.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CHUNK_NS = 40000, /* A chunk should last about this long: enough to hide its cost, and little to wait for. */
    SEAT_NS = SCL_SPREAD_NS / 3, /* The least work that earns a seat. */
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

struct scl_spread *scl_spread_create(struct scl_command *command, uint64_t first_step, uint64_t cost_ns,
                                     unsigned most_threads)
{
    uint64_t steps = command->step_count - first_step;
    uint64_t grain_steps = (steps - 1) / MAX_GRAINS + 1, grains = (steps - 1) / grain_steps + 1;
    unsigned seat_count = (unsigned)MIN(MIN(most_threads, grains), cost_ns / SEAT_NS + 1);
    struct scl_spread *spread =
        aligned_alloc(alignof(struct scl_spread), sizeof *spread + seat_count * sizeof *spread->seats);
    if (!spread)
        return NULL;
    *spread = (struct scl_spread){
        .command = command,
        .first_step = first_step,
        .grain_steps = grain_steps,
        .first_chunk = (uint32_t)MIN(grains * CHUNK_NS / MAX(cost_ns, 1) + 1, grains),
        .seat_count = seat_count,
        .free_seats = seat_count,
    };
    for (unsigned i = 0; i < seat_count; i++) {
        struct run run = {(uint32_t)(grains * i / seat_count), (uint32_t)(grains * (i + 1) / seat_count)};
        atomic_init(&spread->seats[i].run, pack(run));
        spread->seats[i].taken = false;
    }
    return spread;
}

unsigned scl_spread_take_seat(struct scl_spread *spread)
{
    /* A CPU that gets the same steps in each launch finds their data in its cache. */
    unsigned seat = (unsigned)sched_getcpu() % spread->seat_count;
    while (spread->seats[seat].taken)
        seat = (seat + 1) % spread->seat_count;
    spread->seats[seat].taken = true;
    spread->free_seats--;
    spread->thread_count++;
    return seat;
}

/* Takes up to `chunk` grains, but leaves most of a short run to be stolen. Returns an empty run when there is none. */
static struct run take_front(struct scl_seat *seat, uint32_t chunk)
{
    uint64_t word = atomic_load_explicit(&seat->run, memory_order_relaxed);
    for (;;) {
        struct run run = unpack(word);
        uint32_t left = run.end - run.first;
        if (left == 0)
            return run;
        uint32_t count = MIN(MIN(chunk, left), MAX(left / 4, chunk / 32) + 1);
        if (atomic_compare_exchange_weak(&seat->run, &word, pack((struct run){run.first + count, run.end})))
            return (struct run){run.first, run.first + count};
    }
}

static bool steal_from(struct scl_seat *victim, struct scl_seat *thief)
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

/* Tries the other seat of its pair, then the rest of its four, and so on, so that thieves do not crowd one victim. */
static bool steal(struct scl_spread *spread, unsigned seat)
{
    for (unsigned distance = 1; distance < 2 * spread->seat_count; distance++) {
        unsigned victim = seat ^ distance;
        if (victim < spread->seat_count && steal_from(&spread->seats[victim], &spread->seats[seat]))
            return true;
    }
    return false;
}

static void run_grains(struct scl_spread *spread, struct run run)
{
    struct scl_command *command = spread->command;
    uint64_t first = spread->first_step + run.first * spread->grain_steps;
    uint64_t count = MIN((run.end - run.first) * spread->grain_steps, command->step_count - first);
    cl_int status = command->hooks->run(command, first, count);
    if (status < CL_COMPLETE)
        spread->status = status;
}

uint64_t scl_spread_work(struct scl_spread *spread, unsigned seat)
{
    uint64_t start_ns = scl_clock_now_ns(), now_ns = start_ns;
    uint32_t chunk = spread->first_chunk;
    while (spread->status == CL_COMPLETE) {
        struct run run = take_front(&spread->seats[seat], chunk);
        if (run.first == run.end) {
            if (!steal(spread, seat))
                break;
            continue;
        }
        run_grains(spread, run);
        uint64_t before_ns = now_ns;
        now_ns = scl_clock_now_ns();
        /* It grows by steps, because a few quick grains say little about the next. */
        uint64_t fitting = (uint64_t)(run.end - run.first) * CHUNK_NS / (now_ns - before_ns + 1) + 1;
        chunk = (uint32_t)MIN(MIN(fitting, (uint64_t)chunk * 4), MAX_GRAINS);
    }
    return now_ns - start_ns;
}
