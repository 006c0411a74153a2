/* Follows a screened group from barrier to barrier, and hands out its stamps. */
#include "runtime/check/screen/state.h"

#include <sys/param.h>

/* Twice the stamps of the largest phase, and more. */
enum { BLOCK_STAMPS = 4 * SCL_MAX_GROUP_ITEMS };

#define LAST_STAMP (UINT32_MAX - BLOCK_STAMPS)

void scl_host_screen_give_up(void)
{
    scl_fault_abort(SCL_ABORT_ABANDONED);
}

/* If the block does not follow the last, the group's earlier phases count as another group's. */
static void take_block(struct scl_screen_thread *thread, struct scl_phase *phase)
{
    uint64_t start = atomic_fetch_add_explicit(&thread->run->next_stamp, BLOCK_STAMPS, memory_order_relaxed);
    if (start > LAST_STAMP - BLOCK_STAMPS)
        scl_host_screen_give_up();
    if (start != phase->end)
        phase->group_start = phase->start = (uint32_t)start;
    phase->end = (uint32_t)start + BLOCK_STAMPS;
}

static void begin_phase(struct scl_screen_thread *thread, enum scl_memory_space space, uint32_t least_stamps)
{
    struct scl_phase *phase = &thread->phases[space];
    phase->start += thread->phase_stamps;
    if ((uint64_t)phase->start + least_stamps <= phase->end)
        return;
    if (space == SCL_IN_LOCAL)
        scl_host_screen_give_up();
    take_block(thread, phase);
}

void scl_phases_begin_group(struct scl_screen_thread *thread, uint64_t group)
{
    if (thread->present_count)
        scl_host_screen_give_up();
    thread->group = group;
    if (thread->run->is_only_bounds)
        return;
    struct scl_phase *local = &thread->phases[SCL_IN_LOCAL], *global = &thread->phases[SCL_IN_GLOBAL];
    if (!local->end || local->start > LAST_STAMP / 2) {
        if (thread->local_stamps)
            memset(thread->local_stamps, 0, thread->local_stamp_count * sizeof *thread->local_stamps);
        *local = (struct scl_phase){.start = 1, .end = LAST_STAMP};
    }
    begin_phase(thread, SCL_IN_LOCAL, BLOCK_STAMPS / 2);
    begin_phase(thread, SCL_IN_GLOBAL, BLOCK_STAMPS / 2);
    local->group_start = local->start;
    global->group_start = global->start;
    thread->phase_stamps = SCL_STAMP_OF_FIRST_ITEM + (uint32_t)thread->run->launch->most_group_items;
    thread->item_count = 0;
}

static uint32_t count_items(const struct scl_screen_thread *thread)
{
    const struct scl_launch *range = thread->run->launch->given.range;
    uint64_t count = 1;
    for (uint64_t d = 0, rest = thread->group; d < 3; rest /= range->group_count[d++])
        count *= MIN(range->local_size[d], range->global_size[d] - rest % range->group_count[d] * range->local_size[d]);
    return (uint32_t)count;
}

static uint64_t agreed_by(const struct scl_screen_thread *thread, uint64_t first, int64_t stride, uint64_t mask)
{
    if (stride == 0)
        return first;
    const uint64_t *words = thread->shared.lane_words;
    uint64_t lowest = (uint64_t)__builtin_ctzll(mask);
    if (stride != SCL_STRIDE_NONE && mask & (mask - 1))
        scl_host_screen_give_up();
    if (stride != SCL_STRIDE_NONE)
        return first + lowest * (uint64_t)stride;
    for (; mask; mask &= mask - 1)
        if (words[__builtin_ctzll(mask)] != words[lowest])
            scl_host_screen_give_up();
    return words[lowest];
}

/* Each work-item must come once before any comes again. */
void scl_host_screen_arrive(struct scl_worker *worker, uint64_t barrier, uint64_t first, int64_t stride,
                            uint64_t first_id, uint64_t mask)
{
    if (!mask)
        return;
    struct scl_screen_thread *thread = scl_screen_thread(worker);
    uint64_t agreed = agreed_by(thread, first, stride, mask), item_count = thread->run->launch->most_group_items;
    if (item_count > SCL_MAX_WORK_GROUP_SIZE ||
        (thread->present_count && (barrier != thread->barrier || agreed != thread->agreed)))
        scl_host_screen_give_up();
    if (!thread->present_count)
        memset(thread->has_arrived, 0, howmany(item_count, 64) * sizeof(uint64_t));
    uint64_t *words = &thread->has_arrived[first_id / 64], shift = first_id % 64;
    uint64_t low = mask << shift, high = shift ? mask >> (64 - shift) : 0;
    if (words[0] & low || (high && words[1] & high))
        scl_host_screen_give_up();
    words[0] |= low;
    words[1] |= high;

    thread->barrier = barrier;
    thread->agreed = agreed;
    thread->item_count = thread->item_count ? thread->item_count : count_items(thread);
    thread->present_count += (uint32_t)__builtin_popcountll(mask);
    if (thread->present_count < thread->item_count)
        return;
    thread->present_count = 0;
    if (barrier & SCL_FENCE_LOCAL)
        begin_phase(thread, SCL_IN_LOCAL, thread->phase_stamps);
    if (barrier & SCL_FENCE_GLOBAL)
        begin_phase(thread, SCL_IN_GLOBAL, thread->phase_stamps);
}
