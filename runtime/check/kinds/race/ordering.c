/* Follows releases and acquires.
 *
 * Knowledge of a release travels through the
 * *channel* of an atomic object, of which there is one for each reach. Local and global memory are ordered apart, so
 * all knowledge comes in two.
 */
#include "runtime/check/kinds/race/publications.h"

#include <sys/param.h>

/* Objects whose addresses hash alike share a channel. */
enum { REACHES = SCL_REACH_DEVICE, DEVICE_CHANNELS = 1 << 12, GROUP_CHANNELS = 1 << 9 };

/* Whose releases a channel holds, and to which object. Each is 0 at first, and SEVERAL once there have been two. */
#define SEVERAL UINT64_MAX
struct senders {
    uint64_t address, item; /* The second is an id plus 1. */
};

/* Another thread may have read the object just before a store replaced what was released. So other groups than the one
 * that stored still get that. */
struct scl_channel_to_device {
    atomic_bool is_used; /* Only rises, and is read without the lock. */
    struct senders senders;
    uint64_t replacing_group; /* Its number plus 1, or as above. */
    struct scl_knowledge released, replaced;
};

struct channel_in_group {
    uint64_t group; /* Whose knowledge it holds, plus 1. */
    struct senders senders;
    struct scl_knowledge released[SCL_RACE_MEMORIES];
};

/* By reach, less 1: what an acquiring fence would add, and what any atomic write of its own releases. */
struct scl_item_ordering {
    struct scl_knowledge known[SCL_RACE_MEMORIES], seen[SCL_RACE_MEMORIES][REACHES], fenced[SCL_RACE_MEMORIES][REACHES];
    /* What it knew of global memory after it last released and acquired for the device in one operation. Those writes
     * have reached all of the device, and its group reads through the same caches, so any barrier passes this on. */
    struct scl_knowledge settled;
};

struct scl_group_ordering {
    struct channel_in_group channels[REACHES - 1][GROUP_CHANNELS];
    struct scl_item_ordering items[];
};

static bool releases(uint64_t order)
{
    return order >= SCL_MEMORY_RELEASE;
}

static bool acquires(uint64_t order)
{
    return order != SCL_MEMORY_RELAXED && order != SCL_MEMORY_RELEASE;
}

static unsigned memories_of(uint64_t fence_flags)
{
    return (fence_flags & SCL_FENCE_LOCAL ? 1U << SCL_IN_LOCAL : 0) |
           (fence_flags & (SCL_FENCE_GLOBAL | SCL_FENCE_IMAGE) ? 1U << SCL_IN_GLOBAL : 0);
}

static bool is_local(const struct scl_item_state *item, const struct scl_ordering *atomic)
{
    const struct scl_worker *worker = item->thread->worker;
    return atomic->address - (uintptr_t)worker->local_arena < worker->local_bytes;
}

/* An atomic operation orders the memory that it is in, and if it is sequentially consistent, the other too. */
static unsigned memories_ordered_by(const struct scl_item_state *item, const struct scl_ordering *atomic)
{
    if (atomic->order == SCL_MEMORY_TOTAL || atomic->traits & SCL_ATOMIC_ORDERS_ALL)
        return (1U << SCL_RACE_MEMORIES) - 1;
    return 1U << (is_local(item, atomic) ? SCL_IN_LOCAL : SCL_IN_GLOBAL);
}

static enum scl_reach reach_of(const struct scl_item_state *item, const struct scl_ordering *atomic)
{
    return MIN(scl_race_reach(atomic->scope), is_local(item, atomic) ? SCL_REACH_GROUP : SCL_REACH_DEVICE);
}

/* For a change to it. Returns NULL without memory. */
static struct scl_item_ordering *ordering_of(const struct scl_item_state *item)
{
    struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_race_item *own = scl_race_item(item);
    group->unshared_flags = SCL_FENCE_LOCAL | SCL_FENCE_GLOBAL | SCL_FENCE_IMAGE;
    if (!group->ordering)
        group->ordering =
            calloc(1, sizeof *group->ordering + item->thread->launch->most_group_items * sizeof *own->ordering);
    if (own->ordering || !group->ordering)
        return own->ordering;
    own->ordering = &group->ordering->items[item->local_id];
    own->ordering->settled.count = 0;
    for (unsigned m = 0; m < SCL_RACE_MEMORIES; m++) {
        own->ordering->known[m].count = 0;
        for (unsigned r = 0; r < REACHES; r++)
            own->ordering->seen[m][r].count = own->ordering->fenced[m][r].count = 0;
    }
    return own->ordering;
}

/* Tells the sub-groups apart if the reach does. Neighbouring words get neighbouring values. */
static uint32_t hash_object(const struct scl_item_state *item, uint64_t address, enum scl_reach reach)
{
    uint64_t sub_group = item->local_id / item->thread->launch->given.info->sub_group_size;
    return (uint32_t)(address / 4 + address / 4 / GROUP_CHANNELS * 61 +
                      (reach == SCL_REACH_SUB_GROUP ? (sub_group + 1) * 0x9e3779b1 : 0));
}

static void empty(struct channel_in_group *channel)
{
    channel->senders = (struct senders){0};
    channel->released[SCL_IN_LOCAL].count = channel->released[SCL_IN_GLOBAL].count = 0;
}

static void note(uint64_t *only, uint64_t another)
{
    *only = *only && *only != another ? SEVERAL : another;
}

/* Requires the group's ordering. */
static struct channel_in_group *channel_in_group(const struct scl_item_state *item, uint64_t address,
                                                 enum scl_reach reach)
{
    struct channel_in_group *channel =
        &scl_race_thread(item->thread)
             ->ordering->channels[reach - 1][hash_object(item, address, reach) % GROUP_CHANNELS];
    if (channel->group != item->thread->group + 1)
        empty(channel);
    channel->group = item->thread->group + 1;
    return channel;
}

/* Returns NULL if there are none. */
static struct scl_channel_to_device *channel_to_device(const struct scl_item_state *item, uint64_t address)
{
    struct scl_channel_to_device *all = scl_race_launch(item->thread->launch)->channels;
    return all ? &all[hash_object(item, address, SCL_REACH_DEVICE) % DEVICE_CHANNELS] : NULL;
}

/* Takes the lock, and returns the channel; or NULL without memory. */
static struct scl_channel_to_device *hold_channel(const struct scl_item_state *item, uint64_t address)
{
    struct scl_race_launch *race = scl_race_launch(item->thread->launch);
    struct scl_race_thread *group = scl_race_thread(item->thread);
    if (!group->holds_channel_lock)
        pthread_mutex_lock(&race->channel_lock);
    group->holds_channel_lock = true;
    if (!race->channels)
        race->channels = calloc(DEVICE_CHANNELS, sizeof(struct scl_channel_to_device));
    struct scl_channel_to_device *channel = channel_to_device(item, address);
    if (channel && !channel->is_used)
        channel->is_used = true;
    return channel;
}

void scl_ordering_hold(struct scl_item_state *item, const struct scl_ordering *write)
{
    const struct scl_item_ordering *own = scl_race_item(item)->ordering;
    if (reach_of(item, write) == SCL_REACH_DEVICE &&
        (releases(write->order) || (own && own->fenced[SCL_IN_GLOBAL][SCL_REACH_DEVICE - 1].count)))
        hold_channel(item, write->address);
}

void scl_ordering_let_go(struct scl_thread_state *thread)
{
    struct scl_race_thread *group = scl_race_thread(thread);
    if (group->holds_channel_lock)
        pthread_mutex_unlock(&scl_race_launch(thread->launch)->channel_lock);
    group->holds_channel_lock = false;
}

/* Keys are odd for objects and even for work-items, and never SCL_KNOWLEDGE_ANY. */
static uint32_t key_of_object(const struct scl_item_state *item, uint64_t address, enum scl_reach reach)
{
    return hash_object(item, address, reach) << 1 | 1;
}

static uint32_t key_of_item(const struct scl_item_state *item)
{
    return (item->local_id + 1) << 1;
}

bool scl_ordering_is_published(const struct scl_stamped_access *access, uint64_t earlier)
{
    unsigned memory = MIN(access->space, SCL_IN_GLOBAL);
    return scl_publications_cover(access, earlier, memory, &access->own->ordering->known[memory]);
}

static void receive(struct scl_item_state *item, const struct scl_ordering *read, unsigned memory, enum scl_reach reach,
                    const struct scl_knowledge *released)
{
    struct scl_item_ordering *own = released->count ? ordering_of(item) : NULL;
    if (!own)
        return;
    bool is_acquired = acquires(read->order) && memories_ordered_by(item, read) >> memory & 1;
    scl_knowledge_join(is_acquired ? &own->known[memory] : &own->seen[memory][reach - 1], released);
}

static void receive_in_group(struct scl_item_state *item, const struct scl_ordering *read)
{
    if (!scl_race_thread(item->thread)->ordering)
        return;
    for (enum scl_reach reach = SCL_REACH_SUB_GROUP; reach <= MIN(reach_of(item, read), SCL_REACH_GROUP); reach++)
        for (unsigned m = 0; m < SCL_RACE_MEMORIES; m++)
            receive(item, read, m, reach, &channel_in_group(item, read->address, reach)->released[m]);
}

void scl_ordering_acquire(struct scl_item_state *item, const struct scl_ordering *read)
{
    receive_in_group(item, read);
    const struct scl_channel_to_device *channel = channel_to_device(item, read->address);
    if (channel && channel->is_used && reach_of(item, read) == SCL_REACH_DEVICE) {
        hold_channel(item, read->address);
        receive(item, read, SCL_IN_GLOBAL, SCL_REACH_DEVICE, &channel->released);
        if (channel->replacing_group != item->thread->group + 1)
            receive(item, read, SCL_IN_GLOBAL, SCL_REACH_DEVICE, &channel->replaced);
    }
    struct scl_item_ordering *own = scl_race_item(item)->ordering;
    bool does_both =
        read->order == SCL_MEMORY_BOTH || (read->order == SCL_MEMORY_TOTAL && read->traits & SCL_ATOMIC_READS_TOO);
    if (own && does_both && reach_of(item, read) == SCL_REACH_DEVICE)
        scl_knowledge_join(&own->settled, &own->known[SCL_IN_GLOBAL]);
}

static void add_sender(struct senders *senders, const struct scl_item_state *item, uint64_t address)
{
    note(&senders->address, address);
    note(&senders->item, item->id + 1);
}

/* Returns NULL if nothing of this memory goes so far, or without memory. */
static struct scl_knowledge *open_channel(struct scl_item_state *item, uint64_t address, unsigned memory,
                                          enum scl_reach reach)
{
    if (reach != SCL_REACH_DEVICE) {
        struct channel_in_group *channel = channel_in_group(item, address, reach);
        add_sender(&channel->senders, item, address);
        return &channel->released[memory];
    }
    struct scl_channel_to_device *channel = memory == SCL_IN_GLOBAL ? hold_channel(item, address) : NULL;
    if (!channel)
        return NULL;
    add_sender(&channel->senders, item, address);
    return &channel->released;
}

/* Only in one group is the order of two writes known. */
static bool is_neighbour(const struct senders *senders, const struct scl_item_state *item, uint64_t address)
{
    return senders->address == address && senders->item != SEVERAL && senders->item != item->id + 1 &&
           (senders->item - 1) >> item->thread->launch->local_bits == item->thread->group;
}

static bool is_news(const struct scl_item_state *item, unsigned memory, const struct scl_knowledge *released)
{
    const struct scl_item_ordering *own = scl_race_item(item)->ordering;
    for (unsigned i = 0; i < released->count; i++)
        if (!own || !scl_knowledge_covers(&own->known[memory], released->entries[i]))
            return true;
    return false;
}

/* A store ends the release sequence of another work-item. Returns whether that lost anything that it has not acquired.
 */
static bool replace_releases(struct scl_item_state *item, const struct scl_ordering *store)
{
    uint64_t address = store->address;
    unsigned memory = is_local(item, store) ? SCL_IN_LOCAL : SCL_IN_GLOBAL;
    bool loses = false;
    if (!scl_race_thread(item->thread)->ordering)
        return false;
    for (enum scl_reach reach = SCL_REACH_SUB_GROUP; reach <= SCL_REACH_GROUP; reach++) {
        struct channel_in_group *channel = channel_in_group(item, address, reach);
        if (!is_neighbour(&channel->senders, item, address))
            continue;
        loses |= is_news(item, memory, &channel->released[memory]);
        empty(channel);
    }
    struct scl_channel_to_device *channel = channel_to_device(item, address);
    if (!channel || !channel->is_used || !is_neighbour(&hold_channel(item, address)->senders, item, address))
        return loses;
    note(&channel->replacing_group, item->thread->group + 1);
    scl_knowledge_join(&channel->replaced, &channel->released);
    channel->released.count = 0;
    channel->senders = (struct senders){0};
    return loses;
}

void scl_ordering_release(struct scl_item_state *item, const struct scl_ordering *write)
{
    bool reads_too = write->traits & SCL_ATOMIC_READS_TOO;
    bool starts_anew = !reads_too && replace_releases(item, write);
    unsigned memories = releases(write->order) ? memories_ordered_by(item, write) : 0;
    const struct scl_item_ordering *own = memories ? ordering_of(item) : scl_race_item(item)->ordering;
    if (!own)
        return;
    enum scl_reach farthest = reach_of(item, write);
    struct scl_releases name = {0};
    if (memories) {
        /* It passes on what it acquires, perhaps further than that came. */
        if (reads_too)
            receive_in_group(item, write);
        name = scl_publications_add(
            item, starts_anew ? key_of_item(item) : key_of_object(item, write->address, farthest), memories, farthest);
        /* Every group's releases to one object then take one entry. */
        if (farthest == SCL_REACH_DEVICE && name.key & 1)
            name.group = SCL_KNOWLEDGE_ANY;
    }
    for (enum scl_reach reach = SCL_REACH_SUB_GROUP; reach <= farthest; reach++)
        for (unsigned m = 0; m < SCL_RACE_MEMORIES; m++) {
            const struct scl_knowledge *fenced = &own->fenced[m][reach - 1];
            struct scl_knowledge *channel =
                fenced->count || memories >> m & 1 ? open_channel(item, write->address, m, reach) : NULL;
            if (channel && memories >> m & 1) {
                scl_knowledge_join(channel, &own->known[m]);
                scl_knowledge_add(channel, name);
            }
            if (channel)
                scl_knowledge_join(channel, fenced);
        }
}

void scl_ordering_fence(struct scl_item_state *item, const struct scl_ordering *fence)
{
    unsigned memories = fence->scope == SCL_SCOPE_ITEM ? 0 : memories_of(fence->fence_flags);
    struct scl_item_ordering *own = memories ? ordering_of(item) : NULL;
    if (!own)
        return;
    enum scl_reach farthest = scl_race_reach(fence->scope);
    struct scl_releases name = releases(fence->order)
                                   ? scl_publications_add(item, key_of_item(item), memories, farthest)
                                   : (struct scl_releases){0};
    for (unsigned m = 0; m < SCL_RACE_MEMORIES; m++) {
        for (unsigned r = 0; memories >> m & 1 && acquires(fence->order) && r < farthest; r++)
            scl_knowledge_join(&own->known[m], &own->seen[m][r]);
        for (unsigned r = 0; memories >> m & 1 && name.number && r < farthest; r++) {
            scl_knowledge_join(&own->fenced[m][r], &own->known[m]);
            scl_knowledge_add(&own->fenced[m][r], name);
        }
    }
}

/* One work-item often does the atomic operation for fences that the others made, before or after the barrier. So that
 * much is shared whatever memory the barrier orders. */
static void merge(struct scl_item_ordering *to, const struct scl_item_ordering *from, unsigned memories)
{
    scl_knowledge_join(&to->settled, &from->settled);
    scl_knowledge_join(&to->known[SCL_IN_GLOBAL], &from->settled);
    for (unsigned m = 0; m < SCL_RACE_MEMORIES; m++) {
        if (memories >> m & 1)
            scl_knowledge_join(&to->known[m], &from->known[m]);
        for (unsigned r = 0; r < REACHES; r++) {
            scl_knowledge_join(&to->seen[m][r], &from->seen[m][r]);
            scl_knowledge_join(&to->fenced[m][r], &from->fenced[m][r]);
        }
    }
}

void scl_ordering_share(struct scl_thread_state *thread, const struct scl_barrier *barrier)
{
    struct scl_race_thread *group = scl_race_thread(thread);
    const struct scl_item_state *items = &thread->items[barrier->first_item];
    uint64_t unshared_flags = group->unshared_flags;
    if (!(unshared_flags & barrier->fence_flags))
        return;
    struct scl_item_ordering all = {0};
    for (uint32_t i = 0; i < barrier->item_count; i++)
        if (scl_race_item(&items[i])->ordering)
            merge(&all, scl_race_item(&items[i])->ordering, memories_of(barrier->fence_flags));
    for (uint32_t i = 0; i < barrier->item_count; i++) {
        struct scl_item_ordering *own = ordering_of(&items[i]);
        if (own)
            merge(own, &all, memories_of(barrier->fence_flags));
    }
    group->unshared_flags = unshared_flags & ~(barrier->kind == SCL_BARRIER_OF_GROUP ? barrier->fence_flags : 0);
}

void scl_ordering_end_thread(struct scl_thread_state *thread)
{
    scl_ordering_let_go(thread); /* The atomic operation may have faulted. */
    free(scl_race_thread(thread)->ordering);
}

void scl_ordering_finish(struct scl_launch_state *launch)
{
    scl_publications_finish(launch);
    free(scl_race_launch(launch)->channels);
}
