/* Takes a kernel's barriers, asynchronous copies, atomic operations and fences to the detectors. */
#include "runtime/check/detectors.h"

#include <sys/param.h>

/* Waits for the group. */
static void meet(struct scl_item_state *item, struct scl_barrier *barrier)
{
    struct scl_thread_state *thread = item->thread;
    uint32_t round = thread->barrier_count;
    barrier->item_count = thread->item_count;
    barrier->present_count = ++thread->waiting_count;
    SCL_EACH_DETECTOR (detector, arrive)
        detector->arrive(item, barrier);
    scl_host_barrier(thread->worker);
    if (thread->barrier_count != round)
        return;
    barrier->present_count = thread->waiting_count;
    thread->waiting_count = 0;
    thread->barrier_count++;
    SCL_EACH_DETECTOR (detector, pass)
        detector->pass(item, barrier);
}

void scl_host_barrier_checked(struct scl_check_item *item, uint64_t site, uint64_t agreed, uint64_t flags,
                              uint64_t scope)
{
    meet((struct scl_item_state *)item,
         &(struct scl_barrier){SCL_BARRIER_OF_GROUP, site, agreed, .fence_flags = flags, .scope = scope});
}

void scl_host_check_sub_group(struct scl_check_item *shared, uint64_t site, uint64_t lanes, uint64_t flags)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    uint32_t size = item->thread->launch->given.info->sub_group_size, first = item->local_id & -size;
    /* The lowest lane goes on first, so it acts for all. */
    if (item->local_id != first + (uint32_t)__builtin_ctzll(lanes))
        return;
    const struct scl_barrier barrier = {SCL_BARRIER_OF_SUB_GROUP,
                                        site,
                                        .fence_flags = flags,
                                        .first_item = first,
                                        .item_count = MIN(size, item->thread->item_count - first),
                                        .present_count = (uint32_t)__builtin_popcountll(lanes)};
    SCL_EACH_DETECTOR (detector, pass)
        detector->pass(item, &barrier);
}

/* A copy's event is the number of its barrier, unless it joins another's. */
uint64_t scl_host_barrier_copy(struct scl_check_item *shared, uint64_t site, uint64_t agreed, uint64_t event)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    uint64_t own = event ? event : item->thread->barrier_count + 1;
    meet(item, &(struct scl_barrier){SCL_BARRIER_COPY, site, agreed, .events = &own, .event_count = 1});
    SCL_EACH_DETECTOR (detector, begin_share)
        detector->begin_share(item);
    return own;
}

void scl_host_check_copied(struct scl_check_item *item)
{
    SCL_EACH_DETECTOR (detector, end_share)
        detector->end_share((struct scl_item_state *)item);
}

void scl_host_barrier_wait(struct scl_check_item *shared, uint64_t site, uint64_t agreed, uint64_t count,
                           const uint64_t *events)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    uint32_t digest = (uint32_t)count;
    for (uint64_t i = 0; count != UINT64_MAX && i < count; i++)
        digest = digest * 0x9e3779b1 + (uint32_t)events[i];
    meet(item, &(struct scl_barrier){SCL_BARRIER_WAIT, site, agreed ^ digest, .events = events, .event_count = count});
}

void scl_host_check_release(struct scl_check_item *item, uint64_t address, uint64_t order, uint64_t scope,
                            uint64_t traits)
{
    const struct scl_ordering write = {order, scope, address, .traits = traits};
    SCL_EACH_DETECTOR (detector, release)
        detector->release((struct scl_item_state *)item, &write);
}

void scl_host_check_acquire(struct scl_check_item *item, uint64_t address, uint64_t order, uint64_t scope,
                            uint64_t traits)
{
    const struct scl_ordering read = {order, scope, address, .traits = traits};
    SCL_EACH_DETECTOR (detector, acquire)
        detector->acquire((struct scl_item_state *)item, &read);
}

void scl_host_check_fence(struct scl_check_item *item, uint64_t flags, uint64_t order, uint64_t scope)
{
    const struct scl_ordering fence = {order, scope, .fence_flags = flags};
    SCL_EACH_DETECTOR (detector, fence)
        detector->fence((struct scl_item_state *)item, &fence);
}
