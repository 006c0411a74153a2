/* Finds barriers and collectives that some work-items miss. A group that has diverged is reported once. */
#include "runtime/check/detector.h"

struct thread_state {
    bool has_diverged;
    /* The first arrival at the barrier that the group is gathering at. */
    uint32_t first_item;
    uint64_t site, agreed;
};

static struct thread_state *state_of(const struct scl_thread_state *thread)
{
    return thread->states[SCL_BUG_DIVERGENCE];
}

static void begin_group(struct scl_thread_state *thread)
{
    state_of(thread)->has_diverged = false;
}

static struct scl_hit hit_at(uint64_t site, uint32_t item_count)
{
    return (struct scl_hit){SCL_BUG_DIVERGENCE, site, .cause = site, .item_count = item_count};
}

__attribute__((noinline)) static void report_apart(struct scl_item_state *item, uint64_t site, uint64_t agreed)
{
    const struct thread_state *own = state_of(item->thread);
    struct scl_item_state *first = &item->thread->items[own->first_item];
    struct scl_hit hit = hit_at(own->site, 1);
    const char *name = item->thread->sites[own->site].what;
    if (site == own->site) {
        scl_findings_add(item, &hit, "%s is not %s by every work-item of the group", name,
                         (agreed ^ own->agreed) >> SCL_AGREED_TRIPS_SHIFT ? "reached in the same iteration"
                                                                          : "given the same arguments");
        return;
    }
    hit.note = "another work-item is here instead";
    hit.other_site = site;
    hit.other_item = item->id;
    scl_findings_add(first, &hit, "%s is not reached by every work-item of the group", name);
    item->shared.should_stop = first->shared.should_stop;
    first->shared.should_stop = false;
}

static void arrive(struct scl_item_state *item, const struct scl_barrier *barrier)
{
    struct thread_state *own = state_of(item->thread);
    if (barrier->present_count == 1) {
        *own = (struct thread_state){own->has_diverged, item->local_id, barrier->site, barrier->agreed};
    } else if (!own->has_diverged && (barrier->site != own->site || barrier->agreed != own->agreed)) {
        report_apart(item, barrier->site, barrier->agreed);
        own->has_diverged = true;
    }
}

static void pass(struct scl_item_state *item, const struct scl_barrier *barrier)
{
    struct thread_state *own = state_of(item->thread);
    if (barrier->present_count >= barrier->item_count || own->has_diverged)
        return;
    struct scl_hit hit = hit_at(barrier->site, barrier->present_count);
    scl_findings_add(item, &hit, "%s is reached by only %u of the %s's %u work-items",
                     item->thread->sites[barrier->site].what, barrier->present_count,
                     barrier->kind == SCL_BARRIER_OF_SUB_GROUP ? "sub-group" : "group", barrier->item_count);
    own->has_diverged = true;
}

static bool has_diverged(const struct scl_item_state *item)
{
    return state_of(item->thread)->has_diverged;
}

const struct scl_detector scl_detector_DIVERGENCE = {
    .thread_state_bytes = sizeof(struct thread_state),
    .begin_group = begin_group,
    .arrive = arrive,
    .pass = pass,
    .ignores_probe = has_diverged,
};
