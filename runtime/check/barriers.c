/* Checks that work-items meet where they must, and notes what their meeting orders. */
#include "runtime/check/state.h"

#include <sys/param.h>

static void report_apart(struct scl_item *item, uint64_t site, uint64_t agreed)
{
    struct scl_thread_state *inspector = item->inspector;
    const struct scl_gathering *gathering = &inspector->gathering;
    struct scl_hit hit = {SCL_BUG_DIVERGENCE, gathering->site, .cause = gathering->site, .item_count = 1};
    const char *name = inspector->sites[gathering->site].what;
    if (site != gathering->site) {
        hit.note = "another work-item is here instead";
        hit.other_site = site;
        hit.other_item = item->id;
        scl_findings_add(&inspector->items[gathering->first_item], &hit,
                         "%s is not reached by every work-item of the group", name);
        item->shared.should_stop = inspector->items[gathering->first_item].shared.should_stop;
        inspector->items[gathering->first_item].shared.should_stop = false;
    } else if (agreed != gathering->agreed) {
        scl_findings_add(item, &hit, "%s is not given the same arguments by every work-item of the group", name);
    }
}

/* Returns true for the first work-item to leave. A group that has diverged is reported once. */
static bool gather(struct scl_item *item, uint64_t site, uint64_t agreed)
{
    struct scl_thread_state *inspector = item->inspector;
    struct scl_gathering *gathering = &inspector->gathering;
    uint32_t round = inspector->barrier_count;
    if (gathering->count++ == 0) {
        *gathering = (struct scl_gathering){1, item->local_id, site, agreed};
    } else if (!inspector->has_diverged && (site != gathering->site || agreed != gathering->agreed)) {
        report_apart(item, site, agreed);
        inspector->has_diverged = true;
    }
    scl_host_barrier(inspector->worker);
    if (inspector->barrier_count != round)
        return false;
    if (gathering->count < inspector->item_count && !inspector->has_diverged) {
        scl_findings_add(item,
                         &(struct scl_hit){SCL_BUG_DIVERGENCE, site, .cause = site, .item_count = gathering->count},
                         "%s is reached by only %u of the group's %u work-items", inspector->sites[site].what,
                         gathering->count, inspector->item_count);
        inspector->has_diverged = true;
    }
    gathering->count = 0;
    inspector->barrier_count++;
    inspector->now += inspector->now < UINT32_MAX;
    return true;
}

static void order(uint32_t times[SCL_SHARED_SPACES], uint64_t flags, uint32_t now)
{
    for (unsigned space = 0; space < SCL_SHARED_SPACES; space++)
        if (flags >> space & 1)
            times[space] = now;
}

void scl_host_barrier_checked(struct scl_check_item *shared, uint64_t site, uint64_t agreed, uint64_t flags,
                              uint64_t scope)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    if (!gather(item, site, agreed))
        return;
    order(inspector->barrier_time, flags, inspector->now);
    scl_ordering_share(inspector->items, inspector->item_count, flags);
    if (scope == SCL_SCOPE_DEVICE || scope == SCL_SCOPE_ALL_DEVICES) {
        scl_host_check_fence(shared, flags, SCL_MEMORY_BOTH, scope);
        scl_ordering_share(inspector->items, inspector->item_count, flags);
    }
}

void scl_host_check_sub_group(struct scl_check_item *shared, uint64_t site, uint64_t lanes, uint64_t flags)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    uint32_t size = inspector->inspection->launch.info->sub_group_size, first = item->local_id & -size;
    uint32_t count = MIN(size, inspector->item_count - first), present = (uint32_t)__builtin_popcountll(lanes);
    /* The lowest lane goes on first, so it acts for all. */
    if (item->local_id != first + (uint32_t)__builtin_ctzll(lanes))
        return;
    if (present < count && !inspector->has_diverged) {
        scl_findings_add(item, &(struct scl_hit){SCL_BUG_DIVERGENCE, site, .cause = site, .item_count = present},
                         "%s is reached by only %u of the sub-group's %u work-items", inspector->sites[site].what,
                         present, count);
        inspector->has_diverged = true;
    }
    inspector->now += flags && inspector->now < UINT32_MAX;
    for (uint32_t i = first; i < first + count; i++)
        order(inspector->items[i].sub_group_time, flags, inspector->now);
    scl_ordering_share(inspector->items + first, count, flags);
}

void scl_host_check_divergence(struct scl_check_item *shared, uint64_t site)
{
    struct scl_item *item = (struct scl_item *)shared;
    if (!item->inspector->has_diverged)
        scl_findings_add(item, &(struct scl_hit){SCL_BUG_DIVERGENCE, site, .cause = site}, "%s",
                         item->inspector->sites[site].what);
}

/* A copy's event is its time, unless it joins another's. Those past the limit count as waited for. */
uint64_t scl_host_barrier_copy(struct scl_check_item *shared, uint64_t site, uint64_t agreed, uint64_t event)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    if (gather(item, site, agreed)) {
        inspector->copy_time = inspector->now;
        if (inspector->copy_count < SCL_MOST_PENDING_COPIES)
            inspector->copies[inspector->copy_count++] =
                (struct scl_pending_copy){inspector->now, (uint32_t)site, event ? event : inspector->now};
    }
    item->copy_time = inspector->copy_time;
    return event ? event : item->copy_time;
}

void scl_host_check_copied(struct scl_check_item *shared)
{
    ((struct scl_item *)shared)->copy_time = 0;
}

void scl_host_barrier_wait(struct scl_check_item *shared, uint64_t site, uint64_t count, const uint64_t *events)
{
    struct scl_item *item = (struct scl_item *)shared;
    struct scl_thread_state *inspector = item->inspector;
    if (!gather(item, site, count))
        return;
    unsigned kept = 0;
    for (unsigned i = 0; i < inspector->copy_count; i++) {
        bool is_done = count == UINT64_MAX;
        for (int32_t e = 0; !is_done && e < (int32_t)count; e++)
            is_done = events[e] == inspector->copies[i].event;
        if (!is_done)
            inspector->copies[kept++] = inspector->copies[i];
    }
    inspector->copy_count = kept;
}

void scl_barriers_end_group(struct scl_thread_state *inspector)
{
    if (inspector->copy_count == 0)
        return;
    uint64_t site = inspector->copies[0].site;
    scl_findings_add(inspector->items,
                     &(struct scl_hit){SCL_BUG_RACE, site, .cause = site, .item_count = inspector->item_count},
                     "the kernel ends without waiting for this asynchronous copy");
}
