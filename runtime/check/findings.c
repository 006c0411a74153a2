/* Gathers the hits of a launch into one finding for each bug, and drops those that only follow from others. */
#include "runtime/check/state.h"

#include "runtime/base/clock.h"

#include <stdarg.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A bug may be why the launch never ends, so one that is hit for this long is reported at once. */
#define PATIENCE_NS UINT64_C(5000000000)
enum { HITS_BETWEEN_LOOKS = 1 << 16 };

/* Guarded by the inspection's lock, but for the two atomic fields, which only rise or fall. */
struct scl_finding {
    struct scl_finding *next;
    uint64_t identity;
    _Atomic uint64_t item_count;
    _Atomic uint64_t item; /* The lowest that has hit it, which the rest describes. */
    struct scl_hit hit;
    struct scl_memory_object subject;
    char message[256], remark[200];
    uint64_t first_ns;
};

/* Which of a group's work-items have hit a finding through one site. */
struct scl_hitters {
    struct scl_finding *finding;
    const char *file;
    uint64_t key, group, hit_count;
    uint64_t items[];
};

/* The two sides of a race may know the same memory by two names. */
static const struct scl_memory_object *distinguishing_subject(const struct scl_hit *hit)
{
    return hit->kind == SCL_BUG_RACE ? NULL : hit->subject;
}

enum { VARIETY_COUNT = SCL_BUG_COUNT * 4 };

/* What tells bugs apart that have the same line and subject. */
static uint64_t variety_of(const struct scl_hit *hit)
{
    return (uint64_t)hit->kind << 2 | (uint64_t)hit->is_before << 1 | hit->is_consequence;
}

static uint64_t identify(const struct scl_launch_state *inspection, const struct scl_hit *hit)
{
    const struct scl_check_tables *tables = inspection->launch.tables;
    const struct scl_check_place *place = &tables->places[tables->sites[hit->cause].place];
    const struct scl_memory_object *subject = distinguishing_subject(hit);
    const char *texts[] = {inspection->launch.info->name, place->file, subject ? subject->name : ""};
    uint64_t identity = place->line * VARIETY_COUNT + variety_of(hit);
    for (size_t i = 0; i < SCL_COUNT(texts); i++)
        identity = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), identity);
    /* An unset value is told by its variable alone, but another program's kernel may have the same names. */
    const char *file = tables->places[tables->sites[hit->site].place].file;
    return hit->cause ? identity : XXH3_64bits_withSeed(file, strlen(file), identity);
}

/* Returns NULL without memory. */
static struct scl_finding *find(struct scl_launch_state *inspection, const struct scl_hit *hit)
{
    uint64_t identity = identify(inspection, hit);
    pthread_mutex_lock(&inspection->lock);
    struct scl_finding **link = &inspection->findings;
    while (*link && (*link)->identity != identity)
        link = &(*link)->next;
    struct scl_finding *fresh = *link ? NULL : malloc(sizeof *fresh);
    if (fresh) {
        *fresh = (struct scl_finding){
            .identity = identity, .item = UINT64_MAX, .hit = {.kind = hit->kind}, .first_ns = scl_clock_now_ns()};
        *link = fresh;
    }
    struct scl_finding *finding = *link;
    pthread_mutex_unlock(&inspection->lock);
    return finding;
}

static size_t item_words(const struct scl_thread_state *inspector)
{
    return (UINT64_C(1) << inspector->inspection->local_bits) / 64 + 1;
}

static bool are_for(const struct scl_hitters *hitters, const char *file, uint64_t key)
{
    return hitters->finding && hitters->key == key && (hitters->file == file || strcmp(hitters->file, file) == 0);
}

/* Returns NULL without memory. */
static struct scl_hitters *hitters_of(struct scl_thread_state *inspector, const struct scl_hit *hit)
{
    const struct scl_check_tables *tables = inspector->inspection->launch.tables;
    const struct scl_memory_object *subject = distinguishing_subject(hit);
    const struct scl_check_place *place = &tables->places[tables->sites[hit->cause].place];
    uint64_t key = (place->line << 32 | (subject ? subject->extent.object : 0)) * VARIETY_COUNT + variety_of(hit);
    size_t slot = 0;
    while (slot < SCL_REMEMBERED_HITS - 1 && inspector->hitters[slot] &&
           !are_for(inspector->hitters[slot], place->file, key))
        slot++;
    struct scl_hitters *hitters = inspector->hitters[slot];
    if (!hitters)
        hitters = inspector->hitters[slot] = calloc(1, sizeof *hitters + item_words(inspector) * sizeof(uint64_t));
    if (!hitters)
        return NULL;
    if (!are_for(hitters, place->file, key))
        *hitters = (struct scl_hitters){find(inspector->inspection, hit), place->file, key, .group = UINT64_MAX};
    if (hitters->group != inspector->group)
        memset(hitters->items, 0, item_words(inspector) * sizeof(uint64_t));
    hitters->group = inspector->group;
    return hitters->finding ? hitters : NULL;
}

void scl_findings_forget_hitters(struct scl_thread_state *inspector)
{
    for (size_t slot = 0; slot < SCL_REMEMBERED_HITS; slot++)
        free(inspector->hitters[slot]);
}

static bool is_news(const struct scl_hit *hit, uint64_t identity)
{
    return !hit->is_consequence && scl_looks_for(hit->kind) && !scl_checker_knows(identity);
}

static void deliver(const struct scl_launch_state *inspection, struct scl_finding *finding)
{
    if (finding->item == UINT64_MAX || !is_news(&finding->hit, finding->identity))
        return;
    finding->hit.item_count = finding->item_count;
    scl_report_deliver(inspection, &finding->hit, finding->item, finding->message, finding->identity);
}

static void describe(struct scl_finding *finding, uint64_t item, const struct scl_hit *hit, const char *format,
                     va_list arguments)
{
    finding->item = item;
    finding->hit = *hit;
    if (hit->subject) {
        finding->subject = *hit->subject;
        finding->hit.subject = &finding->subject;
    }
    if (hit->remark) {
        snprintf(finding->remark, sizeof finding->remark, "%s", hit->remark);
        finding->hit.remark = finding->remark;
    }
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
}

void scl_findings_add(struct scl_item *item, const struct scl_hit *hit, const char *format, ...)
{
    struct scl_launch_state *inspection = item->inspector->inspection;
    struct scl_hitters *hitters = hitters_of(item->inspector, hit);
    if (!hitters)
        return;
    struct scl_finding *finding = hitters->finding;
    uint64_t *word = &hitters->items[item->local_id / 64], bit = UINT64_C(1) << item->local_id % 64;
    if (!(*word & bit))
        finding->item_count += hit->item_count ? hit->item_count : 1;
    *word |= bit;
    bool is_overdue =
        ++hitters->hit_count % HITS_BETWEEN_LOOKS == 0 && scl_clock_now_ns() - finding->first_ns > PATIENCE_NS;
    if (item->id >= finding->item && !is_overdue)
        return;

    pthread_mutex_lock(&inspection->lock);
    va_list arguments;
    va_start(arguments, format);
    if (item->id < finding->item)
        describe(finding, item->id, hit, format, arguments);
    va_end(arguments);
    item->shared.should_stop = inspection->stops && is_news(hit, finding->identity);
    if (item->shared.should_stop || is_overdue)
        deliver(inspection, finding);
    pthread_mutex_unlock(&inspection->lock);
}

/* One index that strays to both sides of its object is one bug. */
static bool is_other_side(const struct scl_launch_state *inspection, const struct scl_hit *hit,
                          const struct scl_hit *other)
{
    const struct scl_check_tables *tables = inspection->launch.tables;
    const struct scl_check_place *place = &tables->places[tables->sites[hit->site].place];
    const struct scl_check_place *other_place = &tables->places[tables->sites[other->site].place];
    return hit->is_before && other->kind == SCL_BUG_BOUNDS && !other->is_before && !other->is_consequence &&
           other->subject && !strcmp(hit->subject->name, other->subject->name) && place->line == other_place->line &&
           place->column == other_place->column && !strcmp(place->file, other_place->file);
}

/* After a divergence nothing is where it should be. A store that came late or was suppressed leaves memory unset. */
static bool follows_from(const struct scl_launch_state *inspection, const struct scl_hit *hit,
                         const struct scl_hit *cause)
{
    if (!scl_looks_for(cause->kind))
        return false;
    if (is_other_side(inspection, hit, cause))
        return true;
    if (cause->kind == SCL_BUG_DIVERGENCE)
        return hit->kind == SCL_BUG_RACE || hit->kind == SCL_BUG_UNINITIALIZED;
    if (hit->kind == SCL_BUG_RACE && !hit->subject)
        return cause->kind == SCL_BUG_RACE && cause->subject;
    if (hit->kind != SCL_BUG_UNINITIALIZED || !hit->subject || !cause->subject)
        return false;
    return (cause->kind == SCL_BUG_RACE || cause->kind == SCL_BUG_ACCESS ||
            (cause->kind == SCL_BUG_BOUNDS && inspection->launch.tables->sites[cause->site].flags & SCL_SITE_WRITES)) &&
           !strcmp(hit->subject->name, cause->subject->name);
}

void scl_findings_deliver(struct scl_launch_state *inspection)
{
    for (struct scl_finding *finding = inspection->findings; finding; finding = finding->next) {
        const struct scl_finding *cause = inspection->findings;
        while (cause && !follows_from(inspection, &finding->hit, &cause->hit))
            cause = cause->next;
        if (!cause)
            deliver(inspection, finding);
    }
    for (struct scl_finding *finding = inspection->findings, *next; finding; finding = next) {
        next = finding->next;
        free(finding);
    }
}
