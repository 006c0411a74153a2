/* The watches of regions. */
#include "runtime/check/application/mapping.h"

#include "abi/count.h"
#include "runtime/check/checker.h"
#include "runtime/check/host_report.h"
#include "runtime/storage/slab.h"

#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A region with more is not watched. */
enum { MOST_WINDOWS = 32 };

enum right { NO_RIGHT, READING, WRITING };

static struct scl_region *region_of(const struct scl_watch *watch)
{
    return SCL_ELEMENT(watch, struct scl_region, watch);
}

static struct scl_window *window_at(struct scl_link *link)
{
    return SCL_ELEMENT(link, struct scl_window, link);
}

static struct scl_range in_mirror(const struct scl_region *region, struct scl_range range)
{
    uint64_t delta = (uintptr_t)region->shadow.mirror - (uintptr_t)region->shadow.data;
    return (struct scl_range){range.start + delta, range.end + delta};
}

static struct scl_range range_of(const struct scl_region *region, const struct scl_window *window)
{
    return in_mirror(region, scl_range_around(window->mapping.rectangle, window->mapping.extent));
}

static enum right right_of(const struct scl_window *window)
{
    return window->mapping.flags == CL_MAP_READ ? READING : WRITING;
}

/* The window that allows most in the range, or NULL. */
static const struct scl_window *find_window(const struct scl_region *region, struct scl_range range)
{
    const struct scl_window *best = NULL;
    for (struct scl_link *link = region->windows.first; link; link = link->next)
        if (scl_range_overlaps(range_of(region, window_at(link)), range) &&
            (!best || right_of(window_at(link)) > right_of(best)))
            best = window_at(link);
    return best;
}

/* The right that the open windows give to a page. Lowers `*end` to where that may change. */
static enum right right_at(const struct scl_region *region, uint64_t page, uint64_t *end)
{
    enum right right = NO_RIGHT;
    for (struct scl_link *link = region->windows.first; link; link = link->next) {
        struct scl_range pages = scl_protection_pages_around(range_of(region, window_at(link)));
        if (window_at(link)->stamp || pages.end <= page)
            continue;
        *end = MIN(*end, pages.start > page ? pages.start : pages.end);
        right = pages.start > page ? right : MAX(right, right_of(window_at(link)));
    }
    return right;
}

static void arm_own(struct scl_watch *watch)
{
    const struct scl_region *region = region_of(watch);
    struct scl_range pages =
        scl_slab_are_apart() ? scl_protection_pages_around(watch->bounds) : scl_protection_pages_within(watch->bounds);
    if (region->window_count > MOST_WINDOWS)
        return;
    for (uint64_t start = pages.start, end; start < pages.end; start = end) {
        end = pages.end;
        enum right right = right_at(region, start, &end);
        if (right != WRITING && scl_watch_can_afford(end - start, 0))
            scl_protection_add(watch, (struct scl_range){start, end}, right == READING);
    }
}

/* In a stream of commands, only the last one's end is worth arming for. */
static void disturb_own(struct scl_watch *watch, const struct scl_claim *claim)
{
    watch->is_due = claim->through != watch;
}

static void report_access(const struct scl_region *region, const struct scl_window *window, uint64_t address,
                          uint32_t call, const char *who, bool writes)
{
    char detail[100];
    snprintf(detail, sizeof detail, "it touches byte %ld of %zu", (int64_t)(address - region->watch.bounds.start),
             region->shadow.bytes);
    struct scl_host_bug bug = {SCL_BUG_MAPPING, call, {{0}, {region->owner.call, "the memory was made here"}}, detail};
    const char *verb = writes ? "writes" : "reads", *noun = region->owner.noun;
    if (window)
        bug.others[0] = (struct scl_mention){window->call, "the map"};
    else
        bug.others[0] = (struct scl_mention){region->unmap_call, "the last unmap"};
    if (window && window->stamp) {
        bug.kind = SCL_BUG_HOST_RACE;
        scl_host_report(&bug, "%s %s %s before it has waited for the map", who, verb, noun);
    } else if (window) {
        scl_host_report(&bug, "%s writes %s through a map for reading", who, noun);
    } else if (region->is_for_device) {
        scl_host_report(&bug, "%s %s %s, which only the device may touch", who, verb, noun);
    } else {
        scl_host_report(&bug, "%s %s %s %s", who, verb, noun,
                        region->unmap_call && !region->window_count ? "after its unmap" : "where that is not mapped");
    }
}

static void trip_own(struct scl_watch *watch, const struct scl_incident *incident, uint32_t call)
{
    struct scl_region *region = region_of(watch);
    report_access(region, find_window(region, (struct scl_range){incident->address, incident->address + 1}),
                  incident->address, call, "the host", incident->writes);
    /* That it is unset would only follow from this. */
    if (incident->writes)
        scl_shadow_write_all(&region->shadow);
}

static void review_own(struct scl_watch *watch)
{
    struct scl_region *region = region_of(watch);
    bool may_open = region->unopened_count > 0 && region->window_count <= MOST_WINDOWS;
    for (struct scl_link *link = region->windows.first; may_open && link; link = link->next) {
        struct scl_window *window = window_at(link);
        if (!window->stamp || !scl_order_is_known(window->stamp))
            continue;
        scl_watch_renew(watch);
        scl_order_release_stamp(window->stamp);
        window->stamp = NULL;
        region->unopened_count--;
    }
}

static const struct scl_watch_hooks own_hooks = {arm_own, disturb_own, trip_own, review_own, NULL};

/* The application may refill lent memory by a system call at any time, which page protection would fail. So only a
 * breakpoint watches it. The newest two regions have one, which leaves as many for transfers. */
static struct scl_region *breakpoint_holders[2];

static void remove_breakpoint(struct scl_region *region)
{
    for (size_t i = 0; i < SCL_COUNT(breakpoint_holders); i++)
        breakpoint_holders[i] = breakpoint_holders[i] == region ? NULL : breakpoint_holders[i];
    scl_breakpoint_remove(region->breakpoint);
    region->breakpoint = NULL;
}

void scl_mapping_watch_abandon_all(void)
{
    for (size_t i = 0; i < SCL_COUNT(breakpoint_holders); i++) {
        if (breakpoint_holders[i])
            breakpoint_holders[i]->breakpoint = NULL;
        breakpoint_holders[i] = NULL;
    }
}

static void look_for_stale_read(struct scl_region *region)
{
    uint32_t call = scl_breakpoint_find_hit(region->breakpoint);
    if (!call)
        return;
    remove_breakpoint(region);
    region->stale = (struct scl_range){0};
    /* A write may be meant for clEnqueueWriteBuffer, so the seal decides about that. */
    struct scl_seal seal = region->seal;
    if (seal.is_set && scl_seal_open(&seal) == SCL_SEAL_WHOLE)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_MAPPING, call,
                                               .others = {{region->stale_call, "the command"},
                                                          {region->owner.call, "the memory was lent here"}}},
                        "the host reads CL_MEM_USE_HOST_PTR memory that a command has written, without a map");
}

void scl_mapping_watch_end(struct scl_region *region)
{
    look_for_stale_read(region);
    remove_breakpoint(region);
}

void scl_mapping_watch_end_all(void)
{
    for (size_t i = 0; i < SCL_COUNT(breakpoint_holders); i++)
        if (breakpoint_holders[i])
            scl_mapping_watch_end(breakpoint_holders[i]);
}

static void arm_lent(struct scl_watch *watch)
{
    struct scl_region *region = region_of(watch);
    scl_mapping_watch_end(region);
    const struct scl_window *window = region->window_count <= MOST_WINDOWS ? find_window(region, watch->bounds) : NULL;
    if ((region->window_count && (!window || right_of(window) == WRITING)) ||
        !scl_watch_can_afford(0, scl_extent_bytes(region->seal.extent)))
        return;
    scl_seal_set(&region->seal);
    if (region->window_count || region->stale.start == region->stale.end || !scl_checker_looks_for(SCL_BUG_MAPPING))
        return;
    if (breakpoint_holders[0] && breakpoint_holders[1])
        scl_mapping_watch_end(breakpoint_holders[0]);
    breakpoint_holders[0] = breakpoint_holders[1] ? breakpoint_holders[1] : breakpoint_holders[0];
    breakpoint_holders[1] = region;
    region->breakpoint = scl_breakpoint_set(region->stale.start, region->lender);
}

/* What the region knew of the host's copy no longer holds. */
static void forget_lent(struct scl_watch *watch)
{
    struct scl_region *region = region_of(watch);
    remove_breakpoint(region);
    region->seal.is_set = region->is_changed = false;
    region->stale = (struct scl_range){0};
}

/* A transfer between the object and its own memory is the other way to bring them up to date. */
static void disturb_lent(struct scl_watch *watch, const struct scl_claim *claim)
{
    struct scl_region *region = region_of(watch);
    if (claim->through != watch) {
        forget_lent(watch);
        return;
    }
    scl_mapping_watch_end(region);
    region->is_changed |= scl_seal_open(&region->seal) == SCL_SEAL_CHANGED;
    watch->is_due = false;
}

static void report_freed(const struct scl_region *region, uint32_t call)
{
    scl_host_report(
        &(struct scl_host_bug){SCL_BUG_LIFETIME, call, .others = {{region->owner.call, "the memory was lent here"}}},
        "%s needs CL_MEM_USE_HOST_PTR memory that the host has freed", scl_calls_find(call)->name);
}

static void review_lent(struct scl_watch *watch)
{
    struct scl_region *region = region_of(watch);
    look_for_stale_read(region);
    if (!region->borrower || !scl_order_is_known(region->borrower))
        return;
    if (scl_seal_is_freed(&region->seal))
        report_freed(region, region->borrower->call);
    scl_order_release_stamp(region->borrower);
    region->borrower = NULL;
}

static const struct scl_watch_hooks lent_hooks = {arm_lent, disturb_lent, NULL, review_lent, forget_lent};

static void init_lent(struct scl_region *region)
{
    cl_mem memory = region->shadow.memory;
    const struct scl_image_view *view = &memory->view;
    region->seal.rectangle = (struct scl_rectangle){memory->mirror, view->row_pitch, view->slice_pitch};
    region->seal.extent =
        scl_memory_is_image(memory)
            ? (struct scl_extent){(size_t)view->width * scl_format_texel_bytes(view->format), view->height, view->depth}
            : (struct scl_extent){memory->bytes, 1, 1};
    region->lender = (pid_t)syscall(SYS_gettid);
}

static bool is_worth_watching(const struct scl_shadow *shadow)
{
    return !shadow->is_shared && (scl_checker_looks_for(SCL_BUG_MAPPING) ||
                                  scl_checker_looks_for(shadow->is_lent ? SCL_BUG_LIFETIME : SCL_BUG_HOST_RACE));
}

void scl_mapping_watch_init(struct scl_region *region)
{
    const struct scl_shadow *shadow = &region->shadow;
    region->watch = (struct scl_watch){.hooks = shadow->is_lent ? &lent_hooks : &own_hooks,
                                       .bounds = in_mirror(region, region->owner.bounds)};
    if (shadow->is_lent)
        init_lent(region);
    /* The host has no pointer to any other object until it maps that. */
    region->is_watched = (shadow->is_lent || !shadow->memory) && is_worth_watching(shadow);
    scl_mapping_watch_resume(region, 0);
    scl_watch_settle();
}

void scl_mapping_watch_resume(struct scl_region *region, uint32_t call)
{
    if (!region->is_watched || region->is_dead || region->pending_count)
        return;
    region->seal_call = call;
    if (!region->shadow.is_lent)
        review_own(&region->watch);
    scl_watch_start(&region->watch);
}

void scl_mapping_watch_map(struct scl_region *region)
{
    region->is_watched = is_worth_watching(&region->shadow);
    if (!region->is_watched || region->is_dead)
        return;
    scl_watch_start(&region->watch);
    scl_watch_renew(&region->watch);
    if (region->shadow.is_lent)
        forget_lent(&region->watch);
}

void scl_mapping_watch_unmap(struct scl_region *region, const struct scl_window *window, uint32_t call)
{
    if (!region->is_watched || region->is_dead)
        return;
    scl_watch_renew(&region->watch);
    region->unmap_call = call;
    if (region->shadow.is_lent && (scl_seal_open(&region->seal) != SCL_SEAL_WHOLE || region->is_changed))
        scl_host_report(&(struct scl_host_bug){SCL_BUG_MAPPING, call, .others = {{window->call, "the map"}}},
                        "the host has written %s through a map for reading", region->owner.noun);
    region->is_changed = false;
    /* Until the unmap has run, the device may not have what the host wrote. */
    region->watch.is_due = !region->shadow.is_lent;
}

bool scl_mapping_watch_check_exists(const struct scl_region *region, uint32_t call)
{
    if (!region->shadow.is_lent || region->shadow.data != region->shadow.mirror ||
        !scl_checker_looks_for(SCL_BUG_LIFETIME) || !scl_seal_is_unmapped(&region->seal))
        return true;
    report_freed(region, call);
    return false;
}

void scl_mapping_watch_read(struct scl_region *region, uint32_t call)
{
    if (region->is_changed)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_MAPPING, call,
                                               .others = {{region->owner.call, "the memory was lent here"},
                                                          {region->seal_call, "it was still unchanged after this"}}},
                        "%s uses CL_MEM_USE_HOST_PTR memory that the host has changed or freed without a map",
                        scl_calls_find(call)->name);
    region->is_changed = false;
}

void scl_mapping_watch_write(struct scl_region *region, const struct scl_ranges *ranges, uint32_t call)
{
    if (!region->shadow.is_lent || !ranges->count)
        return;
    region->is_changed = false;
    for (size_t i = 0; i < ranges->count && !region->window_count; i++)
        if (ranges->list[i].end - ranges->list[i].start >= region->stale.end - region->stale.start) {
            region->stale = in_mirror(region, ranges->list[i]);
            region->stale_call = call;
        }
}

static bool is_of_buffer_around(const struct scl_watch *watch, const void *range)
{
    return watch->hooks == &own_hooks && region_of(watch)->shadow.memory &&
           scl_range_overlaps(watch->bounds, *(const struct scl_range *)range);
}

void scl_mapping_watch_check_pointer(struct scl_range range, bool is_target, uint32_t call)
{
    const struct scl_watch *watch = scl_watch_find(is_of_buffer_around, &range);
    if (!watch || region_of(watch)->window_count > MOST_WINDOWS)
        return;
    const struct scl_window *window = find_window(region_of(watch), range);
    if (window && (!is_target || right_of(window) == WRITING || window->stamp))
        return;
    /* A buffer that only lends pinned memory has no other copy that could go stale. */
    if (window && !region_of(watch)->has_served)
        scl_host_report(&(struct scl_host_bug){SCL_BUG_PORTABILITY, call, .others = {{window->call, "the map"}}},
                        "%s writes pinned memory through a map for reading", scl_calls_find(call)->name);
    else
        report_access(region_of(watch), window, range.start, call, scl_calls_find(call)->name, is_target);
}
