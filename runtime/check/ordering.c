/* Follows releases and acquires.
 *
 * Releases are numbered as they happen, and a work-item that acquires one is taken to have acquired all before it. That
 * takes a word where vector clocks would take one for each work-item, and it can hide a race but never make one up.
 */
#include "runtime/check/state.h"

#include <sys/param.h>

/* One release, and what of its group's work it passes on. */
struct publication {
    uint32_t number;
    uint32_t time, barrier_time, sub_group_time;
    uint32_t known_in_group;
    uint16_t local_id;
    bool reaches_device;
};

/* Those of one group, oldest first. */
struct scl_publications {
    size_t count, capacity;
    struct publication list[];
};

static bool reaches_device(uint64_t scope)
{
    return scope == SCL_SCOPE_DEVICE || scope == SCL_SCOPE_ALL_DEVICES;
}

static bool releases(uint64_t order)
{
    return order >= SCL_MEMORY_RELEASE;
}

static bool acquires(uint64_t order)
{
    return order != SCL_MEMORY_RELAXED && order != SCL_MEMORY_RELEASE;
}

static void learn(struct scl_knowledge *known, struct scl_knowledge more)
{
    *known = (struct scl_knowledge){MAX(known->device, more.device), MAX(known->group, more.group)};
}

/* Requires the inspection's lock. Returns NULL without memory. */
static struct publication *add_publication(struct scl_launch_state *inspection, uint64_t group)
{
    if (!inspection->publications)
        inspection->publications =
            (struct scl_publications **)calloc(inspection->group_count, sizeof(struct scl_publications *));
    if (!inspection->publications)
        return NULL;
    struct scl_publications *all = inspection->publications[group];
    if (!all || all->count == all->capacity) {
        size_t count = all ? all->count : 0, capacity = 2 * count + 1;
        all = realloc(inspection->publications[group], sizeof *all + capacity * sizeof *all->list);
        if (!all)
            return NULL;
        all->count = count;
        all->capacity = capacity;
        inspection->publications[group] = all;
    }
    return &all->list[all->count++];
}

/* A run of atomic operations by one work-item shares the number of the first. */
static struct publication *find_extensible(const struct scl_launch_state *inspection, const struct scl_item *item,
                                           bool to_device)
{
    struct scl_publications *all = inspection->publications ? inspection->publications[item->inspector->group] : NULL;
    struct publication *last = all ? &all->list[all->count - 1] : NULL;
    return last && !item->has_new_accesses && last->local_id == item->local_id && last->reaches_device == to_device
               ? last
               : NULL;
}

/* Returns what acquiring the release teaches. */
static struct scl_knowledge publish(struct scl_item *item, bool to_device)
{
    struct scl_thread_state *inspector = item->inspector;
    struct scl_launch_state *inspection = inspector->inspection;
    const uint32_t *passed = inspector->barrier_time;
    pthread_mutex_lock(&inspection->lock);
    uint32_t number = inspection->release_count += inspection->release_count < UINT32_MAX;
    struct publication *last = find_extensible(inspection, item, to_device),
                       *publication = last ? last : add_publication(inspection, inspector->group);
    if (publication)
        *publication =
            (struct publication){last ? last->number : number,
                                 ++inspector->now,
                                 MAX(passed[SCL_IN_GLOBAL], passed[SCL_IN_IMAGE]),
                                 MAX(item->sub_group_time[SCL_IN_GLOBAL], item->sub_group_time[SCL_IN_LOCAL]),
                                 item->known.group,
                                 (uint16_t)item->local_id,
                                 to_device};
    pthread_mutex_unlock(&inspection->lock);
    item->has_new_accesses = false;
    inspector->has_synchronised = true;
    return (struct scl_knowledge){to_device ? number : 0, number};
}

bool scl_ordering_is_published(const struct scl_item *item, uint64_t id, uint32_t time)
{
    struct scl_launch_state *inspection = item->inspector->inspection;
    uint64_t group = id >> inspection->local_bits, local_id = id - (group << inspection->local_bits);
    bool is_own_group = group == item->inspector->group, is_published = false;
    uint32_t known = MAX(item->known.device, is_own_group ? item->known.group : 0), within_group = UINT32_MAX;
    pthread_mutex_lock(&inspection->lock);
    const struct scl_publications *all = inspection->publications ? inspection->publications[group] : NULL;
    size_t first = 0, count = all ? all->count : 0;
    for (size_t end = count; first < end;)
        if (all->list[(first + end) / 2].time <= time)
            first = (first + end) / 2 + 1;
        else
            end = (first + end) / 2;
    for (size_t i = first; i < count && all->list[i].number <= known && !is_published; i++) {
        const struct publication *release = &all->list[i];
        if (release->local_id == local_id || release->barrier_time > time || release->known_in_group >= within_group ||
            (release->sub_group_time > time &&
             (release->local_id ^ local_id) < inspection->launch.info->sub_group_size)) {
            within_group = MIN(within_group, release->number);
            is_published = is_own_group || release->reaches_device;
        }
    }
    pthread_mutex_unlock(&inspection->lock);
    return is_published;
}

static size_t slot_of(uint64_t address)
{
    return (address / 4 ^ address / 4 / SCL_SYNC_SLOTS * 61) % SCL_SYNC_SLOTS;
}

static void raise_slot(_Atomic uint64_t *slot, uint64_t number)
{
    uint64_t old = *slot, raised;
    do {
        uint64_t first = old >> 32, second = (uint32_t)old;
        raised = number > first ? number << 32 | first : number < first ? first << 32 | MAX(second, number) : old;
    } while (raised != old && !atomic_compare_exchange_weak(slot, &old, raised));
}

void scl_host_check_release(struct scl_check_item *shared, uint64_t address, uint64_t order, uint64_t scope,
                            uint64_t reads_too)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    if (!inspector->inspection->last_time)
        return;
    struct scl_knowledge released = item->fenced;
    if (releases(order))
        learn(&released, publish(item, reaches_device(scope)));
    if (!released.group)
        return;
    if (!inspector->released_at)
        inspector->released_at = calloc(SCL_SYNC_SLOTS, sizeof *inspector->released_at);
    if (inspector->released_at) {
        item->released_before = reads_too ? inspector->released_at[slot_of(address)] : (struct scl_knowledge){0};
        learn(&inspector->released_at[slot_of(address)], (struct scl_knowledge){item->known.device, released.group});
    }
    item->released = reads_too ? released : (struct scl_knowledge){0};
    if (reaches_device(scope))
        raise_slot(&inspector->inspection->released_at[slot_of(address)], released.device);
}

/* An operation that also wrote must not acquire its own release, and with that every earlier one. */
void scl_host_check_acquire(struct scl_check_item *shared, uint64_t address, uint64_t order, uint64_t scope)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    struct scl_knowledge found = item->released_before;
    if (inspector->released_at && !item->released.group)
        found = inspector->released_at[slot_of(address)];
    uint64_t highest = reaches_device(scope) ? inspector->inspection->released_at[slot_of(address)] : 0;
    learn(&found,
          (struct scl_knowledge){(uint32_t)(highest >> 32 == item->released.device ? highest : highest >> 32), 0});
    learn(&item->seen, found);
    if (acquires(order))
        learn(&item->known, found);
    item->released = item->released_before = (struct scl_knowledge){0};
    inspector->has_synchronised |= found.device || found.group;
}

void scl_host_check_fence(struct scl_check_item *shared, uint64_t flags, uint64_t order, uint64_t scope)
{
    struct scl_item *item = (struct scl_item *)shared;
    bool to_device = reaches_device(scope) && flags & (SCL_FENCE_GLOBAL | SCL_FENCE_IMAGE);
    if (!item->inspector->inspection->last_time || !flags || scope == SCL_SCOPE_ITEM)
        return;
    if (acquires(order))
        learn(&item->known, (struct scl_knowledge){to_device ? item->seen.device : 0, item->seen.group});
    if (releases(order))
        learn(&item->fenced, publish(item, to_device));
}

/* One work-item often does the atomic operation for fences that the others made, before or after the barrier. */
void scl_ordering_share(struct scl_item *items, uint32_t count, uint64_t flags)
{
    struct scl_knowledge known = {0}, seen = {0}, fenced = {0};
    if (!items->inspector->has_synchronised || !flags)
        return;
    for (uint32_t i = 0; i < count; i++) {
        learn(&known, items[i].known);
        learn(&seen, items[i].seen);
        learn(&fenced, items[i].fenced);
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i].known = known;
        items[i].seen = seen;
        items[i].fenced = fenced;
    }
}

void scl_ordering_finish(struct scl_launch_state *inspection)
{
    for (uint64_t group = 0; inspection->publications && group < inspection->group_count; group++)
        free(inspection->publications[group]);
    free((void *)inspection->publications);
}
