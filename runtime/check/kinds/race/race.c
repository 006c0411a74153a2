/* The race detector: gives memory its cells, and keeps each group's clock and its asynchronous copies. */
#include "runtime/check/kinds/race/race.h"

#include <sys/mman.h>
#include <sys/param.h>

enum { LEAST_TIME_BITS = 8 };

static void begin_launch(struct scl_launch_state *launch)
{
    struct scl_stamp_layout *layout = &scl_race_launch(launch)->layout;
    pthread_mutex_init(&scl_race_launch(launch)->channel_lock, NULL);
    layout->time_shift = SCL_STAMP_FLAG_BITS + scl_launch_state_bits_for(launch->given.tables->site_count);
    unsigned taken = layout->time_shift + launch->local_bits + scl_launch_state_bits_for(launch->group_count);
    if (taken + LEAST_TIME_BITS > 63)
        return;
    unsigned time_bits = MIN(63 - taken, 31);
    layout->item_shift = layout->time_shift + time_bits;
    layout->group_step = UINT64_C(1) << (layout->item_shift + launch->local_bits);
    layout->sub_group_step = (uint64_t)MIN(launch->given.info->sub_group_size, 1U << launch->local_bits)
                             << layout->item_shift;
    layout->last_time = (UINT32_C(1) << time_bits) - 1;
}

static void end_launch(struct scl_launch_state *launch)
{
    for (const struct scl_allocation *allocation = launch->allocations; allocation; allocation = allocation->next) {
        const struct scl_cells *cells = allocation->states[SCL_BUG_RACE];
        if (!cells || !cells->first)
            continue;
        munmap(cells->first, cells->count * sizeof *cells->first);
        scl_cells_unmap_rare(cells);
    }
    scl_ordering_finish(launch);
}

static void begin_thread(struct scl_thread_state *thread)
{
    scl_race_thread(thread)->layout = scl_race_launch(thread->launch)->layout;
}

static void end_thread(struct scl_thread_state *thread)
{
    for (size_t i = 0; i < thread->object_count; i++) {
        struct scl_cells *cells = thread->objects[i].states[SCL_BUG_RACE];
        if (!cells || thread->objects[i].space != SCL_IN_LOCAL)
            continue;
        scl_cells_unmap_rare(cells);
        free(cells);
    }
    free(scl_race_thread(thread)->copies);
    scl_ordering_end_thread(thread);
}

static struct scl_cells lay_out_cells(uint64_t start, uint64_t bytes, uint64_t granule_bytes)
{
    return (struct scl_cells){.start = start & -granule_bytes,
                              .granule_shift = (unsigned)__builtin_ctzll(granule_bytes),
                              .count = bytes / granule_bytes + 2};
}

/* Returns NULL without memory, as does the next. */
static struct scl_cells *create_local_cells(const struct scl_memory_object *object, uint64_t granule_bytes)
{
    struct scl_cells layout = lay_out_cells(object->extent.start, object->extent.bytes, granule_bytes);
    struct scl_cells *cells = calloc(1, sizeof layout + layout.count * sizeof *layout.first);
    if (cells) {
        *cells = layout;
        cells->first = (struct scl_cell *)(cells + 1);
    }
    return cells;
}

/* Without room for the cells themselves, it has none. */
static struct scl_cells *cells_of(struct scl_allocation *allocation)
{
    struct scl_cells *cells = allocation->states[SCL_BUG_RACE];
    if (cells)
        return cells;
    cells = allocation->states[SCL_BUG_RACE] = malloc(sizeof *cells);
    if (!cells)
        return NULL;
    *cells = lay_out_cells(allocation->start, allocation->bytes, allocation->granule_bytes);
    void *first = mmap(NULL, cells->count * sizeof *cells->first, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cells->first = first == MAP_FAILED ? NULL : first;
    return cells;
}

/* Memory that nothing writes has no race. */
static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    if (!scl_race_launch(launch)->layout.last_time ||
        !(thread || (object->allocation && object->allocation->is_written)))
        return true;
    struct scl_cells *cells =
        thread ? create_local_cells(object, launch->given.tables->objects[object->extent.object].granule_bytes)
               : cells_of(object->allocation);
    object->states[SCL_BUG_RACE] = cells;
    if (cells && cells->first)
        scl_detector_watch(object, SCL_BUG_RACE, SCL_SITE_OPERATION);
    return cells != NULL;
}

static void begin_group(struct scl_thread_state *thread)
{
    struct scl_race_thread *group = scl_race_thread(thread);
    group->now = 1;
    memset(group->barrier_time, 0, sizeof group->barrier_time);
    group->copy_count = 0;
    group->unshared_flags = 0;
}

static void end_group(struct scl_thread_state *thread)
{
    const struct scl_race_thread *group = scl_race_thread(thread);
    if (group->copy_count == 0)
        return;
    uint64_t site = group->copies[0].site;
    scl_findings_add(thread->items,
                     &(struct scl_hit){SCL_BUG_RACE, site, .cause = site, .item_count = thread->item_count},
                     "the kernel ends without waiting for this asynchronous copy");
}

/* Without memory it counts as waited for. */
static void add_copy(struct scl_race_thread *group, const struct scl_barrier *barrier)
{
    group->copy_time = group->now;
    if (group->copy_count == group->copy_capacity) {
        struct scl_pending_copy *grown = reallocarray(group->copies, 2 * group->copy_capacity + 4, sizeof *grown);
        if (!grown)
            return;
        group->copies = grown;
        group->copy_capacity = 2 * group->copy_capacity + 4;
    }
    group->copies[group->copy_count++] =
        (struct scl_pending_copy){group->now, (uint32_t)barrier->site, barrier->events[0]};
}

static void end_copies(struct scl_race_thread *group, const struct scl_barrier *barrier)
{
    size_t kept = 0;
    for (size_t i = 0; i < group->copy_count; i++) {
        bool is_done = barrier->event_count == UINT64_MAX;
        for (int32_t e = 0; !is_done && e < (int32_t)barrier->event_count; e++)
            is_done = barrier->events[e] == group->copies[i].event;
        if (!is_done)
            group->copies[kept++] = group->copies[i];
    }
    group->copy_count = kept;
}

static void begin_share(struct scl_item_state *item)
{
    scl_race_item(item)->copy_time = scl_race_thread(item->thread)->copy_time;
}

static void end_share(struct scl_item_state *item)
{
    scl_race_item(item)->copy_time = 0;
}

static void order(uint32_t times[SCL_RACE_SPACES], uint64_t flags, uint32_t now)
{
    for (unsigned space = 0; space < SCL_RACE_SPACES; space++)
        if (flags >> space & 1)
            times[space] = now;
}

static void release(struct scl_item_state *item, const struct scl_ordering *write)
{
    if (write->traits & SCL_ATOMIC_MAY_FAIL) {
        scl_race_thread(item->thread)->swap_ordering = *write;
        scl_ordering_hold(item, write);
        return;
    }
    scl_ordering_release(item, write);
    scl_ordering_let_go(item->thread);
}

static void conclude_swap(struct scl_item_state *item, bool has_failed)
{
    struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_access swap = group->swap;
    group->swap.item = NULL;
    swap.flags &= ~(uint64_t)(SCL_SITE_MAY_FAIL | (has_failed ? SCL_SITE_WRITES : 0));
    if (swap.item)
        scl_cells_observe(&swap);
    if (!has_failed)
        scl_ordering_release(item, &group->swap_ordering);
}

static void acquire(struct scl_item_state *item, const struct scl_ordering *read)
{
    scl_ordering_acquire(item, read);
    if (read->traits & SCL_ATOMIC_MAY_FAIL)
        conclude_swap(item, read->traits & SCL_ATOMIC_HAS_FAILED);
    scl_ordering_let_go(item->thread);
}

static void fence(struct scl_item_state *item, const struct scl_ordering *ordering)
{
    struct scl_race_thread *group = scl_race_thread(item->thread);
    if (ordering->fence_flags & SCL_FENCE_IMAGE)
        scl_race_item(item)->image_time = group->now += group->now < UINT32_MAX;
    scl_ordering_fence(item, ordering);
}

static void pass(struct scl_item_state *item, const struct scl_barrier *barrier)
{
    struct scl_thread_state *thread = item->thread;
    struct scl_race_thread *group = scl_race_thread(thread);
    uint64_t flags = barrier->fence_flags;
    group->now += (flags || barrier->kind != SCL_BARRIER_OF_SUB_GROUP) && group->now < UINT32_MAX;
    switch (barrier->kind) {
    case SCL_BARRIER_OF_GROUP:
        order(group->barrier_time, flags, group->now);
        break;
    case SCL_BARRIER_OF_SUB_GROUP:
        for (uint32_t i = 0; i < barrier->item_count; i++)
            order(scl_race_item(&thread->items[barrier->first_item + i])->sub_group_time, flags, group->now);
        break;
    case SCL_BARRIER_COPY:
        add_copy(group, barrier);
        break;
    case SCL_BARRIER_WAIT:
        end_copies(group, barrier);
        break;
    }
    scl_ordering_share(thread, barrier);
    if (scl_race_reach(barrier->scope) == SCL_REACH_DEVICE) {
        scl_ordering_fence(item, &(struct scl_ordering){SCL_MEMORY_BOTH, barrier->scope, .fence_flags = flags});
        scl_ordering_share(thread, barrier);
    }
}

const struct scl_detector scl_detector_RACE = {
    .launch_state_bytes = sizeof(struct scl_race_launch),
    .thread_state_bytes = sizeof(struct scl_race_thread),
    .item_state_bytes = sizeof(struct scl_race_item),
    .begin_launch = begin_launch,
    .end_launch = end_launch,
    .begin_thread = begin_thread,
    .end_thread = end_thread,
    .begin_group = begin_group,
    .end_group = end_group,
    .add_object = add_object,
    .observe = scl_cells_observe,
    .pass = pass,
    .begin_share = begin_share,
    .end_share = end_share,
    .release = release,
    .acquire = acquire,
    .fence = fence,
    .follows_from = scl_verdict_follows_from,
};
