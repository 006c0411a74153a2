/* Follows releases and acquires.
 *
 * Releases are numbered as they happen, and a work-item that acquires one is taken to have acquired all before it. That
 * takes a word where vector clocks would take one for each work-item, and it can hide a race but never make one up.
 */
#include "runtime/check/kinds/race/race.h"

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

/* Requires the launch state's lock. Returns NULL without memory. */
static struct publication *add_publication(struct scl_launch_state *launch, uint64_t group)
{
    struct scl_race_launch *race = scl_race_launch(launch);
    if (!race->publications)
        race->publications = (struct scl_publications **)calloc(launch->group_count, sizeof(struct scl_publications *));
    if (!race->publications)
        return NULL;
    struct scl_publications *all = race->publications[group];
    if (!all || all->count == all->capacity) {
        size_t count = all ? all->count : 0, capacity = 2 * count + 1;
        all = realloc(race->publications[group], sizeof *all + capacity * sizeof *all->list);
        if (!all)
            return NULL;
        all->count = count;
        all->capacity = capacity;
        race->publications[group] = all;
    }
    return &all->list[all->count++];
}

/* A run of atomic operations by one work-item shares the number of the first. */
static struct publication *find_extensible(const struct scl_launch_state *launch, const struct scl_item_state *item,
                                           bool to_device)
{
    const struct scl_race_launch *race = scl_race_launch(launch);
    struct scl_publications *all = race->publications ? race->publications[item->thread->group] : NULL;
    struct publication *last = all ? &all->list[all->count - 1] : NULL;
    return last && !scl_race_item(item)->has_new_accesses && last->local_id == item->local_id &&
                   last->reaches_device == to_device
               ? last
               : NULL;
}

/* Returns what acquiring the release teaches. */
static struct scl_knowledge publish(struct scl_item_state *item, bool to_device)
{
    struct scl_thread_state *thread = item->thread;
    struct scl_launch_state *launch = thread->launch;
    struct scl_race_launch *race = scl_race_launch(launch);
    struct scl_race_thread *group = scl_race_thread(thread);
    struct scl_race_item *own = scl_race_item(item);
    const uint32_t *passed = group->barrier_time;
    pthread_mutex_lock(&launch->lock);
    uint32_t number = race->release_count += race->release_count < UINT32_MAX;
    struct publication *last = find_extensible(launch, item, to_device),
                       *publication = last ? last : add_publication(launch, thread->group);
    if (publication)
        *publication = (struct publication){last ? last->number : number,
                                            ++group->now,
                                            MAX(passed[SCL_IN_GLOBAL], passed[SCL_IN_IMAGE]),
                                            MAX(own->sub_group_time[SCL_IN_GLOBAL], own->sub_group_time[SCL_IN_LOCAL]),
                                            own->known.group,
                                            (uint16_t)item->local_id,
                                            to_device};
    pthread_mutex_unlock(&launch->lock);
    own->has_new_accesses = false;
    group->has_synchronised = true;
    return (struct scl_knowledge){to_device ? number : 0, number};
}

bool scl_ordering_is_published(const struct scl_item_state *item, uint64_t id, uint32_t time)
{
    struct scl_launch_state *launch = item->thread->launch;
    const struct scl_race_launch *race = scl_race_launch(launch);
    const struct scl_race_item *own = scl_race_item(item);
    uint64_t group = id >> launch->local_bits, local_id = id - (group << launch->local_bits);
    bool is_own_group = group == item->thread->group, is_published = false;
    uint32_t known = MAX(own->known.device, is_own_group ? own->known.group : 0), within_group = UINT32_MAX;
    pthread_mutex_lock(&launch->lock);
    const struct scl_publications *all = race->publications ? race->publications[group] : NULL;
    size_t first = 0, count = all ? all->count : 0;
    for (size_t end = count; first < end;)
        if (all->list[(first + end) / 2].time <= time)
            first = (first + end) / 2 + 1;
        else
            end = (first + end) / 2;
    for (size_t i = first; i < count && all->list[i].number <= known && !is_published; i++) {
        const struct publication *release = &all->list[i];
        if (release->local_id == local_id || release->barrier_time > time || release->known_in_group >= within_group ||
            (release->sub_group_time > time && (release->local_id ^ local_id) < launch->given.info->sub_group_size)) {
            within_group = MIN(within_group, release->number);
            is_published = is_own_group || release->reaches_device;
        }
    }
    pthread_mutex_unlock(&launch->lock);
    return is_published;
}

static size_t slot_of(uint64_t address)
{
    return (address / 4 ^ address / 4 / SCL_RACE_SYNC_SLOTS * 61) % SCL_RACE_SYNC_SLOTS;
}

static void raise_slot(_Atomic uint64_t *slot, uint64_t number)
{
    uint64_t old = *slot, raised;
    do {
        uint64_t first = old >> 32, second = (uint32_t)old;
        raised = number > first ? number << 32 | first : number < first ? first << 32 | MAX(second, number) : old;
    } while (raised != old && !atomic_compare_exchange_weak(slot, &old, raised));
}

void scl_ordering_release(struct scl_item_state *item, const struct scl_ordering *write)
{
    struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_race_item *own = scl_race_item(item);
    size_t slot = slot_of(write->address);
    if (!group->layout.last_time)
        return;
    struct scl_knowledge released = own->fenced;
    if (releases(write->order))
        learn(&released, publish(item, scl_race_reaches_device(write->scope)));
    if (!released.group)
        return;
    if (!group->released_at)
        group->released_at = calloc(SCL_RACE_SYNC_SLOTS, sizeof *group->released_at);
    if (group->released_at) {
        own->released_before = write->reads_too ? group->released_at[slot] : (struct scl_knowledge){0};
        learn(&group->released_at[slot], (struct scl_knowledge){own->known.device, released.group});
    }
    own->released = write->reads_too ? released : (struct scl_knowledge){0};
    if (scl_race_reaches_device(write->scope))
        raise_slot(&scl_race_launch(item->thread->launch)->released_at[slot], released.device);
}

/* An operation that also wrote must not acquire its own release, and with that every earlier one. */
void scl_ordering_acquire(struct scl_item_state *item, const struct scl_ordering *read)
{
    struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_race_item *own = scl_race_item(item);
    size_t slot = slot_of(read->address);
    struct scl_knowledge found = own->released_before;
    if (group->released_at && !own->released.group)
        found = group->released_at[slot];
    uint64_t highest =
        scl_race_reaches_device(read->scope) ? scl_race_launch(item->thread->launch)->released_at[slot] : 0;
    learn(&found,
          (struct scl_knowledge){(uint32_t)(highest >> 32 == own->released.device ? highest : highest >> 32), 0});
    learn(&own->seen, found);
    if (acquires(read->order))
        learn(&own->known, found);
    own->released = own->released_before = (struct scl_knowledge){0};
    group->has_synchronised |= found.device || found.group;
}

void scl_ordering_fence(struct scl_item_state *item, const struct scl_ordering *fence)
{
    struct scl_race_item *own = scl_race_item(item);
    bool to_device = scl_race_reaches_device(fence->scope) && fence->fence_flags & (SCL_FENCE_GLOBAL | SCL_FENCE_IMAGE);
    if (!scl_race_thread(item->thread)->layout.last_time || !fence->fence_flags || fence->scope == SCL_SCOPE_ITEM)
        return;
    if (acquires(fence->order))
        learn(&own->known, (struct scl_knowledge){to_device ? own->seen.device : 0, own->seen.group});
    if (releases(fence->order))
        learn(&own->fenced, publish(item, to_device));
}

/* One work-item often does the atomic operation for fences that the others made, before or after the barrier. */
void scl_ordering_share(struct scl_thread_state *thread, const struct scl_barrier *barrier)
{
    struct scl_race_item *items = scl_race_item(&thread->items[barrier->first_item]);
    struct scl_knowledge known = {0}, seen = {0}, fenced = {0};
    if (!scl_race_thread(thread)->has_synchronised || !barrier->fence_flags)
        return;
    for (uint32_t i = 0; i < barrier->item_count; i++) {
        learn(&known, items[i].known);
        learn(&seen, items[i].seen);
        learn(&fenced, items[i].fenced);
    }
    for (uint32_t i = 0; i < barrier->item_count; i++) {
        items[i].known = known;
        items[i].seen = seen;
        items[i].fenced = fenced;
    }
}

void scl_ordering_finish(struct scl_launch_state *launch)
{
    struct scl_race_launch *race = scl_race_launch(launch);
    for (uint64_t group = 0; race->publications && group < launch->group_count; group++)
        free(race->publications[group]);
    free((void *)race->publications);
}
