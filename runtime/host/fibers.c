/* Work-items that take turns on one thread. */
#include "runtime/host/fibers.h"

#include "runtime/arch/arch.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/host/worker.h"
#include "runtime/host/worker_state.h"
#include "runtime/process/sanitizers.h"

#include <stdalign.h>
#include <sys/param.h>

/* Places after those that generated code numbers. Every fiber starts at a barrier. */
#define BARRIER (UINT32_MAX - 1)
#define END UINT32_MAX

/* Lies at the top of its own stack. */
struct fiber {
    alignas(16) void *context;
    uint64_t word;
    uint32_t index;
    uint32_t place; /* Where it waits, unless it is running. */
    unsigned stack_id;
};

struct scl_fibers {
    void (*item)(void *group, uint32_t index);
    void *group;
    char *stacks;
    uint64_t stack_bytes;
    uint32_t count, width;
    struct fiber *running;
    void *main_context;
    char *spare_stack; /* The top of what is free on the main stack. */

    /* A round gives each sub-group a turn, which lasts until its lanes are all at barriers or one has yielded. */
    uint32_t turns_left;  /* In this round, after this one. */
    uint32_t first;       /* The first fiber of the sub-group whose turn it is. */
    uint64_t released;    /* Its lanes that may go on, and have not yet. */
    bool yielded;         /* In this turn. */
    bool some_lag;        /* Some sub-group has yielded in this round. */
    bool barrier_is_open; /* None had in the round before. */
    uint32_t ended_count;
    struct scl_rendezvous rendezvous;

    /* Under SOFTCL_SHUFFLE; else `key` is 0. */
    uint64_t key;
    struct scl_shuffle_walk turns;
    bool shuffles_lanes;
    bool lines_up;   /* The next round that opens the barrier is to be in order. */
    bool is_in_line; /* This one is. */
};

static struct fiber *fiber_at(const struct scl_fibers *fibers, uint32_t index)
{
    return (struct fiber *)(fibers->stacks + (index + 1) * fibers->stack_bytes) - 1;
}

/* Releases the sub-group's lanes that wait at the lowest place, unless that is past `last_place`. */
static void release(struct scl_fibers *fibers, uint32_t last_place)
{
    uint32_t lanes = MIN(fibers->width, fibers->count - fibers->first);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const struct fiber *fiber = fiber_at(fibers, fibers->first + lane);
        if (fiber->place > last_place)
            continue;
        fibers->released = (fiber->place < last_place ? 0 : fibers->released) | UINT64_C(1) << lane;
        fibers->rendezvous.words[lane] = fiber->word;
        last_place = fiber->place;
    }
    fibers->rendezvous.lanes = fibers->released;
}

static uint64_t draw(struct scl_fibers *fibers)
{
    return fibers->key = scl_shuffle_mix(fibers->key, 0) | UINT64_C(1) << 63;
}

static void begin_round(struct scl_fibers *fibers)
{
    fibers->turns_left = howmany(fibers->count, fibers->width);
    fibers->barrier_is_open = !fibers->some_lag;
    fibers->some_lag = false;
    fibers->is_in_line = !fibers->key || (fibers->lines_up && fibers->barrier_is_open);
    fibers->lines_up &= !fibers->barrier_is_open;
    fibers->first = -fibers->width;
    if (!fibers->is_in_line)
        fibers->turns = scl_shuffle_begin_walk(draw(fibers), fibers->turns_left);
}

static void begin_next_turn(struct scl_fibers *fibers)
{
    fibers->some_lag |= fibers->yielded;
    fibers->yielded = false;
    if (fibers->turns_left == 0)
        begin_round(fibers);
    fibers->turns_left--;
    fibers->first =
        fibers->is_in_line ? fibers->first + fibers->width : (uint32_t)scl_shuffle_step(&fibers->turns) * fibers->width;
    release(fibers, fibers->barrier_is_open ? BARRIER : BARRIER - 1);
}

/* Requires: some fiber has not ended. */
static struct fiber *choose_next(struct scl_fibers *fibers)
{
    if (!fibers->released && !fibers->yielded && fibers->width > 1)
        release(fibers, BARRIER - 1);
    while (!fibers->released)
        begin_next_turn(fibers);
    uint64_t later = fibers->is_in_line || !fibers->shuffles_lanes
                         ? 0
                         : fibers->released & UINT64_MAX << draw(fibers) % fibers->width;
    uint32_t lane = (uint32_t)__builtin_ctzll(later ? later : fibers->released);
    fibers->released &= ~(UINT64_C(1) << lane);
    return fibers->running = fiber_at(fibers, fibers->first + lane);
}

static void wait_at(struct scl_fibers *fibers, uint32_t place)
{
    struct fiber *self = fibers->running;
    self->place = place;
    if (fibers->ended_count == fibers->count)
        scl_arch_switch_context(&self->context, fibers->main_context);
    else if (choose_next(fibers) != self)
        scl_arch_switch_context(&self->context, fibers->running->context);
}

static void run_fiber(void *argument)
{
    struct scl_fibers *fibers = argument;
    fibers->item(fibers->group, fibers->running->index);
    fibers->ended_count++;
    wait_at(fibers, END);
}

void scl_host_run_fibers(struct scl_worker *worker, void (*item)(void *group, uint32_t index), void *group,
                         uint32_t count, uint64_t stack_bytes, uint32_t width)
{
    if (count == 0)
        return;
    /* More than this frame and its saved context, and a multiple of 16 to keep the spare stack aligned. */
    enum { FRAME_BYTES = sizeof(struct scl_fibers) / 16 * 16 + 1024 };
    struct scl_fibers fibers = {
        .item = item,
        .group = group,
        .stacks = worker->private_arena,
        .stack_bytes = stack_bytes,
        .count = count,
        .width = width,
        .spare_stack = (char *)__builtin_frame_address(0) - FRAME_BYTES,
    };
    const struct scl_groups *groups = scl_worker_state(worker)->groups;
    if (groups->shuffle_key) {
        fibers.key = scl_shuffle_mix(groups->shuffle_key, worker->group) | 1;
        fibers.shuffles_lanes = width > 1 && groups->shuffles_lanes;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct fiber *fiber = fiber_at(&fibers, i);
        unsigned id = scl_sanitizers_add_stack(fibers.stacks + i * stack_bytes, stack_bytes - 1);
        *fiber = (struct fiber){scl_arch_make_context(fiber, run_fiber, &fibers), .index = i, .place = BARRIER,
                                .stack_id = id};
    }
    scl_worker_state(worker)->fibers = &fibers;
    scl_arch_switch_context(&fibers.main_context, choose_next(&fibers)->context);
    scl_worker_state(worker)->fibers = NULL;
    for (uint32_t i = 0; i < count; i++)
        scl_sanitizers_remove_stack(fiber_at(&fibers, i)->stack_id);
    scl_sanitizers_reuse(fibers.stacks, count * stack_bytes);
}

const struct scl_rendezvous *scl_host_rendezvous(struct scl_worker *worker, uint32_t place, uint64_t word)
{
    struct scl_fibers *fibers = scl_worker_state(worker)->fibers;
    fibers->running->word = word;
    wait_at(fibers, place);
    return &fibers->rendezvous;
}

void scl_host_yield(struct scl_worker *worker, uint32_t place)
{
    struct scl_fibers *fibers = scl_worker_state(worker)->fibers;
    scl_host_spin_stall(worker);
    fibers->yielded = true;
    wait_at(fibers, place);
}

void scl_host_barrier(struct scl_worker *worker)
{
    wait_at(scl_worker_state(worker)->fibers, BARRIER);
}

void scl_host_line_up(struct scl_worker *worker)
{
    scl_worker_state(worker)->fibers->lines_up = true;
}

void scl_fibers_call_outside(struct scl_worker *worker, void (*function)(void *), void *argument)
{
    const struct scl_fibers *fibers = scl_worker_state(worker)->fibers;
    if (!fibers) {
        function(argument);
        return;
    }
    enum { FIRST_FRAME_BYTES = 256 };
    scl_sanitizers_reuse(fibers->spare_stack - FIRST_FRAME_BYTES, FIRST_FRAME_BYTES);
    scl_arch_call_on_stack(fibers->spare_stack, function, argument);
}
