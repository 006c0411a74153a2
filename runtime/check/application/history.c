/* Finds races between commands. */
#include "runtime/check/application/history.h"

#include "runtime/check/calls.h"
#include "runtime/check/host_report.h"

/* Beyond these, the oldest accesses are forgotten. */
enum { MOST_ENTRIES = 1024, MOST_RANGES = 1 << 20 };

struct scl_history_entry {
    struct scl_stamp *stamp;
    uint32_t call;
    enum scl_touch touch;
    struct scl_range bounds;
    struct scl_ranges ranges;
    uint64_t life;
};

static bool writes(enum scl_touch touch)
{
    return touch == SCL_TOUCH_WRITE || touch == SCL_TOUCH_ATOMIC_WRITE;
}

static bool is_atomic(enum scl_touch touch)
{
    return touch == SCL_TOUCH_ATOMIC_READ || touch == SCL_TOUCH_ATOMIC_WRITE;
}

static bool conflict(enum scl_touch a, enum scl_touch b)
{
    return (writes(a) || writes(b)) && !(is_atomic(a) && is_atomic(b));
}

static void name(char text[128], const struct scl_history_entry *entry)
{
    const struct scl_call_site *site = scl_calls_find(entry->call);
    snprintf(text, 128, "%s%.100s", *site->kernel ? "kernel " : "", *site->kernel ? site->kernel : site->name);
}

static uint32_t replay_of(const struct scl_history_entry *entry)
{
    return entry->stamp->call == entry->call ? 0 : entry->stamp->call;
}

/* The report is the same whichever of the two ran first, and whichever of their accesses meet. */
static void report(const struct scl_history_owner *owner, const struct scl_history_entry *a,
                   const struct scl_history_entry *b, struct scl_range common)
{
    const struct scl_history_entry *later = a->stamp->serial > b->stamp->serial ? a : b, *earlier = later == a ? b : a;
    char names[2][128], where[128], detail[256];
    name(names[0], later);
    name(names[1], earlier);
    if (owner->bounds.end)
        snprintf(where, sizeof where, "bytes %lu to %lu of %s of %lu bytes", common.start - owner->bounds.start,
                 common.end - 1 - owner->bounds.start, owner->noun, owner->bounds.end - owner->bounds.start);
    else
        snprintf(where, sizeof where, "%lu bytes of %s", common.end - common.start, owner->noun);
    snprintf(detail, sizeof detail, "it %s %s, which the other command %s", writes(later->touch) ? "writes" : "reads",
             where, writes(earlier->touch) ? "writes" : "reads");
    scl_host_report(&(struct scl_host_bug){SCL_BUG_COMMAND_RACE,
                                           later->call,
                                           {{earlier->call, "the other command"},
                                            {replay_of(later), "the command buffer was enqueued here"},
                                            {replay_of(earlier), "the other's command buffer was enqueued here"},
                                            {owner->call, "the memory was made here"}},
                                           detail},
                    "%s races with %s: no queue, event or wait orders them", names[0], names[1]);
}

static void forget(struct scl_history *history, struct scl_history_entry *entry)
{
    history->range_count -= entry->ranges.count;
    scl_order_release_stamp(entry->stamp);
    free(entry->ranges.list);
}

/* Whatever races with such an entry races with the new one too. */
static bool replaces(const struct scl_history_entry *fresh, const struct scl_history_entry *entry)
{
    return (fresh->touch == entry->touch || fresh->touch == SCL_TOUCH_WRITE) &&
           fresh->bounds.start <= entry->bounds.start && entry->bounds.end <= fresh->bounds.end &&
           scl_ranges_cover(&fresh->ranges, &entry->ranges);
}

static void compare(struct scl_history *history, const struct scl_history_owner *owner, const struct scl_node *node,
                    const struct scl_history_entry *fresh)
{
    const struct scl_history_entry *rival = NULL;
    struct scl_range common = {0};
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++) {
        struct scl_history_entry *entry = &history->entries[i];
        bool meets = entry->life == fresh->life && scl_range_overlaps(entry->bounds, fresh->bounds);
        bool is_ordered = meets && scl_order_precedes(entry->stamp, node);
        if (history->count - i + kept >= MOST_ENTRIES || history->range_count > MOST_RANGES ||
            scl_order_is_past(entry->stamp) || (is_ordered && replaces(fresh, entry))) {
            forget(history, entry);
            continue;
        }
        history->entries[kept++] = *entry;
        if (!meets || is_ordered || !conflict(entry->touch, fresh->touch))
            continue;
        struct scl_range found = scl_ranges_first_common(&entry->ranges, &fresh->ranges);
        if (found.end) {
            rival = &history->entries[kept - 1];
            common = found;
        }
    }
    history->count = kept;
    if (rival)
        report(owner, rival, fresh, common);
}

void scl_history_add(struct scl_history *history, const struct scl_history_owner *owner, struct scl_node *node,
                     uint32_t call, enum scl_touch touch, struct scl_ranges ranges)
{
    if (ranges.count == 0) {
        free(ranges.list);
        return;
    }
    struct scl_history_entry fresh = {
        node->stamp, call, touch, {ranges.list[0].start, ranges.list[ranges.count - 1].end}, ranges, owner->life};
    compare(history, owner, node, &fresh);
    if (history->count == history->capacity) {
        struct scl_history_entry *grown = reallocarray(history->entries, 2 * history->capacity + 2, sizeof *grown);
        if (!grown) {
            free(ranges.list);
            return;
        }
        history->entries = grown;
        history->capacity = 2 * history->capacity + 2;
    }
    scl_order_retain_stamp(fresh.stamp);
    history->entries[history->count++] = fresh;
    history->range_count += ranges.count;
}

void scl_history_clear(struct scl_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        forget(history, &history->entries[i]);
    free(history->entries);
    *history = (struct scl_history){0};
}
