/* Takes each use of a command to the watches, the histories and the shadows. */
#include "runtime/check/application/uses.h"

#include "runtime/check/application/mapping.h"
#include "runtime/check/application/transfers.h"
#include "runtime/check/checker.h"
#include "runtime/check/host_report.h"
#include "runtime/memory/use.h"
#include "runtime/process/stack.h"

#include <unistd.h>

struct use {
    struct scl_link link;
    struct scl_use given;      /* Its memory object is only compared, since it may die first. */
    struct scl_region *region; /* Retained. NULL for the host's own memory. */
    struct scl_window *window; /* That it is to unmap. */
    struct scl_claim claim;
    pid_t thread; /* This and the next are only for an end in the host's memory. */
    bool is_on_stack, is_pending, is_claimed;
};

static struct scl_history host_history;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the variable.
#define EACH_USE(use, uses)                                                                                            \
    for (struct use *use = (struct use *)(uses)->list.first; use; use = (struct use *)use->link.next)
// NOLINTEND(bugprone-macro-parentheses)

static bool add(struct scl_uses *uses, struct scl_use given, struct scl_region *region)
{
    struct use *use = malloc(sizeof *use);
    if (!use)
        return false;
    *use = (struct use){.given = given, .region = scl_region_retain(region)};
    scl_list_append(&uses->list, &use->link);
    return true;
}

static bool is_transfer(const struct use *use)
{
    return use->given.kind == SCL_USE_READS || use->given.kind == SCL_USE_WRITES;
}

/* Whether it is one end of a transfer, in memory that the host may touch without a map. */
static bool is_host_end(const struct use *use)
{
    return is_transfer(use) && !use->given.place.memory && (!use->region || use->region->shadow.is_shared);
}

bool scl_uses_init(struct scl_uses *uses, const struct scl_command *command, uint32_t call)
{
    *uses = (struct scl_uses){.call = call};
    struct scl_record listed = scl_use_list(command);
    bool has_memory = !listed.failed;
    for (const struct scl_use *given = (const void *)listed.data;
         has_memory && given && (const char *)given < listed.data + listed.size; given++) {
        struct scl_place place = given->place;
        uses->calls_host |= given->kind == SCL_USE_CALLS_HOST;
        has_memory = add(uses, *given,
                         place.memory            ? scl_region_from(scl_shadow_of(place.memory))
                         : place.rectangle.start ? scl_region_at(place.rectangle.start)
                                                 : NULL);
    }
    free(listed.data);
    EACH_USE (use, uses) {
        if (!is_host_end(use) || !scl_checker_looks_for(SCL_BUG_HOST_RACE))
            continue;
        use->is_on_stack = scl_stack_holds(use->given.place.rectangle.start);
        use->thread = gettid();
    }
    return has_memory;
}

void scl_uses_finish(struct scl_uses *uses)
{
    for (struct scl_link *link = uses->list.first, *next; link; link = next) {
        next = link->next;
        scl_region_release(((struct use *)link)->region);
        free(link);
    }
    *uses = (struct scl_uses){0};
}

static struct scl_range range_of(const struct use *use)
{
    return scl_range_around(use->given.place.rectangle, use->given.extent);
}

static struct scl_mapping mapping_of(const struct use *use)
{
    return (struct scl_mapping){use->given.place.memory, use->given.place.rectangle, use->given.extent,
                                use->given.flags};
}

static struct scl_host_end end_of(const struct scl_uses *uses, const struct use *use)
{
    return (struct scl_host_end){use->given.place.rectangle, use->given.extent, use->given.kind == SCL_USE_WRITES,
                                 use->is_on_stack,           uses->call,        use->thread};
}

/* An unmap of SVM names only its pointer. */
static void find_window(struct use *use)
{
    use->window = scl_region_claim_window(use->region, use->given.place.memory, use->given.place.rectangle.start);
    if (use->window && !use->given.place.memory) {
        use->given.extent = use->window->mapping.extent;
        use->given.flags = use->window->mapping.flags;
    }
}

void scl_uses_enqueue(struct scl_uses *uses)
{
    EACH_USE (use, uses) {
        struct scl_region *region = use->region;
        struct scl_mapping mapping = mapping_of(use);
        if (!region && is_transfer(use) && uses->node)
            scl_mapping_watch_check_pointer(range_of(use), use->given.kind == SCL_USE_WRITES, uses->call);
        if (!region)
            continue;
        use->is_pending = true;
        region->pending_count++;
        region->has_served |= use->given.kind != SCL_USE_MAPS && use->given.kind != SCL_USE_UNMAPS;
        if (uses->node && use->given.kind != SCL_USE_FREES)
            scl_region_add_user(region, uses->node);
        if (use->given.kind == SCL_USE_MAPS &&
            scl_region_add_window(region, &mapping, uses->node && !uses->is_awaited ? uses->node->stamp : NULL,
                                  uses->call))
            scl_mapping_watch_map(region);
        if (use->given.kind == SCL_USE_UNMAPS)
            find_window(use);
    }
}

static void close_window(const struct scl_uses *uses, struct use *use)
{
    if (!use->window)
        return;
    scl_mapping_watch_unmap(use->region, use->window, uses->call);
    scl_region_remove_window(use->region, use->window);
    use->window = NULL;
}

void scl_uses_take_from_host(struct scl_uses *uses)
{
    bool watches = !uses->is_awaited && scl_checker_looks_for(SCL_BUG_HOST_RACE);
    EACH_USE (use, uses) {
        struct scl_host_end end = end_of(uses, use);
        if (watches && is_host_end(use))
            scl_transfers_watch(&end, uses->node);
        close_window(uses, use);
    }
}

bool scl_uses_are_watched(const struct scl_uses *uses)
{
    bool watches_targets = scl_checker_looks_for(SCL_BUG_HOST_RACE);
    EACH_USE (use, uses)
        if ((use->region && use->region->watch.is_armed) ||
            (watches_targets && is_host_end(use) && use->given.kind == SCL_USE_WRITES))
            return true;
    return false;
}

static void claim(struct use *use)
{
    enum scl_use_kind kind = use->given.kind;
    bool takes_all = kind == SCL_USE_EXPOSES_ALL || kind == SCL_USE_REACHES_HOST ||
                     (kind == SCL_USE_READS_ALL && scl_region_any_shared());
    use->claim = (struct scl_claim){use->region ? use->region->watch.bounds
                                    : takes_all ? (struct scl_range){0, UINT64_MAX}
                                                : range_of(use),
                                    .writes = kind != SCL_USE_READS && kind != SCL_USE_READS_ALL,
                                    .through = use->region ? &use->region->watch : NULL};
    use->is_claimed = true;
    scl_watch_claim(&use->claim);
}

/* A copy may take mapped SVM for the host's memory. */
static void check_unmapped(const struct scl_uses *uses, const struct use *use)
{
    bool writes = use->given.kind == SCL_USE_WRITES;
    cl_map_flags flags =
        is_transfer(use) && use->region && (use->given.place.memory || (writes && !use->link.previous))
            ? scl_shadow_find_objection(&use->region->shadow, use->given.place.rectangle, use->given.extent, writes)
            : 0;
    if (!flags)
        return;
    uint32_t map_call = scl_region_find_map_call(use->region, range_of(use));
    scl_host_report(&(struct scl_host_bug){SCL_BUG_ACCESS, uses->call,
                                           .others = {{map_call, "the map"},
                                                      {use->region->owner.call, "the memory was made here"}}},
                    "%s %s %s that the host has mapped%s", scl_calls_find(uses->call)->name,
                    writes ? "writes" : "reads", use->region->owner.noun, flags == CL_MAP_READ ? "" : " for writing");
}

static void learn_of_predecessors(const struct scl_uses *uses)
{
    if (!uses->node)
        return;
    scl_order_learn(uses->node, false);
    scl_watch_review_all();
}

bool scl_uses_begin(struct scl_uses *uses)
{
    bool can_run = true;
    uses->is_running = true;
    if (uses->calls_host)
        learn_of_predecessors(uses);
    EACH_USE (use, uses) {
        check_unmapped(uses, use);
        if (use->given.kind == SCL_USE_EXPOSES_ALL)
            scl_region_expose_shared();
        if (!uses->node)
            continue;
        struct scl_host_end end = end_of(uses, use);
        claim(use);
        if (use->region && use->region->has_atomics)
            learn_of_predecessors(uses);
        if (use->region && use->given.kind == SCL_USE_FREES)
            scl_region_check_free(use->region, uses->node, uses->call);
        if (use->region)
            can_run &= scl_mapping_watch_check_exists(use->region, uses->call);
        else if (is_transfer(use) && !uses->is_awaited && scl_checker_looks_for(SCL_BUG_HOST_RACE))
            can_run &= scl_transfers_check_exists(&end);
    }
    return can_run;
}

void scl_uses_prepare_shadows(const struct scl_uses *uses)
{
    EACH_USE (use, uses) {
        if (use->region && use->given.kind == SCL_USE_EXPOSES)
            scl_shadow_write_all(&use->region->shadow);
        else if (use->region && (use->given.kind == SCL_USE_PASSES || use->given.kind == SCL_USE_READS))
            scl_shadow_catch_up(&use->region->shadow);
    }
}

bool scl_uses_reach(struct scl_uses *uses, struct scl_region *region, bool *is_new)
{
    enum scl_use_kind kind = region ? SCL_USE_PASSES : SCL_USE_REACHES_HOST;
    *is_new = false;
    EACH_USE (use, uses)
        if (use->region == region && use->given.kind == kind)
            return true;
    if (!add(uses, (struct scl_use){.kind = kind}, region))
        return false;
    *is_new = true;
    if (uses->node)
        claim((struct use *)uses->list.last);
    if (region && region->has_atomics)
        learn_of_predecessors(uses);
    return true;
}

static void remember(const struct scl_uses *uses, struct scl_region *region, enum scl_touch touch,
                     struct scl_ranges ranges)
{
    static const struct scl_history_owner host = {.noun = "the host's memory"};
    if (!scl_checker_looks_for(SCL_BUG_COMMAND_RACE) || (region && region->is_dead))
        free(ranges.list);
    else
        scl_history_add(region ? &region->history : &host_history, region ? &region->owner : &host, uses->node,
                        uses->call, touch, ranges);
}

void scl_uses_touch(struct scl_uses *uses, struct scl_region *region, struct scl_ranges touched[SCL_TOUCH_COUNT])
{
    if (touched[SCL_TOUCH_READ].count || touched[SCL_TOUCH_ATOMIC_READ].count)
        scl_mapping_watch_read(region, uses->call);
    scl_mapping_watch_write(region, &touched[SCL_TOUCH_WRITE], uses->call);
    /* Kernels that run together may order their accesses to such memory themselves. */
    uses->synchronises |=
        region->has_atomics && (touched[SCL_TOUCH_ATOMIC_READ].count || touched[SCL_TOUCH_ATOMIC_WRITE].count);
    for (enum scl_touch touch = 0; touch < SCL_TOUCH_COUNT; touch++) {
        if (uses->synchronises && region->has_atomics)
            free(touched[touch].list);
        else
            remember(uses, region, touch, touched[touch]);
    }
}

void scl_uses_touch_variables(const struct scl_uses *uses, uint64_t module, struct scl_ranges touched[SCL_TOUCH_COUNT])
{
    static struct scl_history history;
    const struct scl_history_owner owner = {"a variable of the program", .life = module};
    for (enum scl_touch touch = 0; touch < SCL_TOUCH_COUNT; touch++)
        scl_history_add(&history, &owner, uses->node, uses->call, touch, touched[touch]);
}

void scl_uses_update_shadows(const struct scl_uses *uses)
{
    EACH_USE (use, uses) {
        const struct use *source = (const struct use *)use->link.previous;
        struct scl_mapping mapping = mapping_of(use);
        if (!use->region)
            continue;
        if (use->given.kind == SCL_USE_WRITES)
            scl_shadow_write(&use->region->shadow, use->given.place.rectangle,
                             source && source->region ? &source->region->shadow : NULL,
                             source ? source->given.place.rectangle : (struct scl_rectangle){0}, use->given.extent);
        else if (use->given.kind == SCL_USE_MAPS)
            scl_shadow_map(&use->region->shadow, &mapping);
        else if (use->given.kind == SCL_USE_UNMAPS)
            scl_shadow_unmap(&use->region->shadow, &mapping);
    }
}

/* A map and its unmap stand for all that the host may do between them. Memory that it shares needs neither. */
static void remember_box(const struct scl_uses *uses, const struct use *use)
{
    bool maps = (use->given.kind == SCL_USE_MAPS || use->given.kind == SCL_USE_UNMAPS) && use->region &&
                !use->region->shadow.is_shared;
    bool writes = maps ? use->given.flags != CL_MAP_READ : use->given.kind == SCL_USE_WRITES;
    struct scl_ranges ranges = {0};
    if (maps || is_transfer(use))
        scl_ranges_append_box(&ranges, use->given.place.rectangle, use->given.extent);
    if (use->region && is_transfer(use) && writes)
        scl_mapping_watch_write(use->region, &ranges, uses->call);
    /* Without footprints, a launch is taken to read all of its arguments. */
    bool is_untold = use->given.kind == SCL_USE_EXPOSES ||
                     (use->given.kind == SCL_USE_PASSES && !scl_checker_looks_for(SCL_BUG_COMMAND_RACE));
    if (use->region && (use->given.kind == SCL_USE_READS || is_untold))
        scl_mapping_watch_read(use->region, uses->call);
    remember(uses, use->region, writes ? SCL_TOUCH_WRITE : SCL_TOUCH_READ, ranges);
}

void scl_uses_end(struct scl_uses *uses, bool has_succeeded, const struct scl_node *owner)
{
    EACH_USE (use, uses) {
        close_window(uses, use);
        if (has_succeeded && uses->node)
            remember_box(uses, use);
        if (use->is_claimed)
            scl_watch_withdraw(&use->claim);
        if (!use->region)
            continue;
        if (owner && !use->is_pending)
            scl_region_add_user(use->region, owner);
        use->region->pending_count -= use->is_pending;
        scl_mapping_watch_resume(use->region, uses->call);
    }
    uses->is_running = false;
}
