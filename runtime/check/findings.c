/* Gathers the hits of a launch into one finding for each bug, and drops those that only follow from others. */
#include "runtime/check/findings.h"

#include "runtime/base/clock.h"
#include "runtime/check/detectors.h"
#include "runtime/check/echoes.h"

#include <stdarg.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A bug may be why the launch never ends, so one that is hit for this long is reported at once. */
#define PATIENCE_NS UINT64_C(5000000000)
enum { HITS_BETWEEN_LOOKS = 1 << 16 };

/* Guarded by the launch state's lock, but for the two atomic fields, which only rise or fall. */
struct scl_finding {
    struct scl_finding *next;
    uint64_t identity;
    _Atomic uint64_t item_count;
    _Atomic uint64_t item; /* The lowest that has hit it, which the rest describes. */
    struct scl_hit hit;
    struct scl_memory_object object;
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

struct scl_hit scl_hit_in_extent(enum scl_bug kind, const struct scl_access *access)
{
    return (struct scl_hit){kind,
                            access->site,
                            access->object,
                            .cause = access->site,
                            .offset_bytes = (int64_t)(access->address - access->extent.start),
                            .extent_bytes = access->extent.bytes,
                            .element_bytes =
                                access->object->views ? 0 : access->item->thread->sites[access->site].element_bytes};
}

struct scl_hit scl_hit_in_object(enum scl_bug kind, const struct scl_access *access)
{
    struct scl_access whole = *access;
    whole.extent = (struct scl_span){access->object->extent.start, access->object->extent.bytes};
    return scl_hit_in_extent(kind, &whole);
}

static const struct scl_memory_object *distinguishing_object(const struct scl_hit *hit)
{
    return hit->has_aliases ? NULL : hit->object;
}

enum { VARIETY_COUNT = SCL_BUG_COUNT * 4 };

/* What tells bugs apart that have the same line and object. */
static uint64_t variety_of(const struct scl_hit *hit)
{
    return (uint64_t)hit->kind << 2 | (uint64_t)hit->variety << 1 | hit->is_consequence;
}

static uint64_t identify(const struct scl_launch_state *launch, const struct scl_hit *hit)
{
    const struct scl_check_place *place = scl_launch_state_place(launch, hit->cause);
    const struct scl_memory_object *object = distinguishing_object(hit);
    const char *texts[] = {launch->given.info->name, place->file, object ? object->name : ""};
    uint64_t identity = place->line * VARIETY_COUNT + variety_of(hit);
    for (size_t i = 0; i < SCL_COUNT(texts); i++)
        identity = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), identity);
    /* An unset value is told by its variable alone, but another program's kernel may have the same names. */
    const char *file = scl_launch_state_place(launch, hit->site)->file;
    return hit->cause ? identity : XXH3_64bits_withSeed(file, strlen(file), identity);
}

/* Returns NULL without memory. */
static struct scl_finding *find(struct scl_launch_state *launch, const struct scl_hit *hit)
{
    uint64_t identity = identify(launch, hit);
    pthread_mutex_lock(&launch->lock);
    struct scl_finding **link = &launch->findings;
    while (*link && (*link)->identity != identity)
        link = &(*link)->next;
    struct scl_finding *fresh = *link ? NULL : malloc(sizeof *fresh);
    if (fresh) {
        *fresh = (struct scl_finding){
            .identity = identity, .item = UINT64_MAX, .hit = {.kind = hit->kind}, .first_ns = scl_clock_now_ns()};
        *link = fresh;
    }
    struct scl_finding *finding = *link;
    pthread_mutex_unlock(&launch->lock);
    return finding;
}

static size_t item_words(const struct scl_thread_state *thread)
{
    return (UINT64_C(1) << thread->launch->local_bits) / 64 + 1;
}

static bool are_for(const struct scl_hitters *hitters, const char *file, uint64_t key)
{
    return hitters->finding && hitters->key == key && (hitters->file == file || strcmp(hitters->file, file) == 0);
}

/* Returns NULL without memory. */
static struct scl_hitters *hitters_of(struct scl_thread_state *thread, const struct scl_hit *hit)
{
    const struct scl_memory_object *object = distinguishing_object(hit);
    const struct scl_check_place *place = scl_launch_state_place(thread->launch, hit->cause);
    uint64_t key = (place->line << 32 | (object ? object->extent.object : 0)) * VARIETY_COUNT + variety_of(hit);
    size_t slot = 0;
    while (slot < SCL_REMEMBERED_HITS - 1 && thread->hitters[slot] && !are_for(thread->hitters[slot], place->file, key))
        slot++;
    struct scl_hitters *hitters = thread->hitters[slot];
    if (!hitters)
        hitters = thread->hitters[slot] = calloc(1, sizeof *hitters + item_words(thread) * sizeof(uint64_t));
    if (!hitters)
        return NULL;
    if (!are_for(hitters, place->file, key))
        *hitters = (struct scl_hitters){find(thread->launch, hit), place->file, key, .group = UINT64_MAX};
    if (hitters->group != thread->group)
        memset(hitters->items, 0, item_words(thread) * sizeof(uint64_t));
    hitters->group = thread->group;
    return hitters->finding ? hitters : NULL;
}

void scl_findings_forget_hitters(struct scl_thread_state *thread)
{
    for (size_t slot = 0; slot < SCL_REMEMBERED_HITS; slot++)
        free(thread->hitters[slot]);
}

static bool is_news(const struct scl_hit *hit, uint64_t identity)
{
    return !hit->is_consequence && scl_checker_looks_for(hit->kind) && !scl_checker_knows(identity);
}

static void deliver(const struct scl_launch_state *launch, struct scl_finding *finding)
{
    if (finding->item == UINT64_MAX || !is_news(&finding->hit, finding->identity))
        return;
    if (scl_echoes_recognise(launch, &finding->hit)) {
        scl_checker_learn(finding->identity);
        return;
    }
    finding->hit.item_count = finding->item_count;
    scl_report_deliver(launch, &finding->hit, finding->item, finding->message, finding->identity);
}

static void describe(struct scl_finding *finding, uint64_t item, const struct scl_hit *hit, const char *format,
                     va_list arguments)
{
    finding->item = item;
    finding->hit = *hit;
    if (hit->object) {
        finding->object = *hit->object;
        finding->hit.object = &finding->object;
    }
    if (hit->remark) {
        snprintf(finding->remark, sizeof finding->remark, "%s", hit->remark);
        finding->hit.remark = finding->remark;
    }
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
}

void scl_findings_add(struct scl_item_state *item, const struct scl_hit *hit, const char *format, ...)
{
    struct scl_launch_state *launch = item->thread->launch;
    struct scl_hitters *hitters = hitters_of(item->thread, hit);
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

    pthread_mutex_lock(&launch->lock);
    va_list arguments;
    va_start(arguments, format);
    if (item->id < finding->item)
        describe(finding, item->id, hit, format, arguments);
    va_end(arguments);
    item->shared.should_stop = launch->stops && is_news(hit, finding->identity);
    if (item->shared.should_stop || is_overdue)
        deliver(launch, finding);
    pthread_mutex_unlock(&launch->lock);
}

void scl_host_check_report(struct scl_check_item *shared, uint64_t site, uint64_t kind)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    const struct scl_detector *detector = &scl_detectors.of[kind];
    if (!detector->ignores_probe || !detector->ignores_probe(item))
        scl_findings_add(item, &(struct scl_hit){(enum scl_bug)kind, site, .cause = site}, "%s",
                         item->thread->sites[site].what);
}

void scl_host_check_report_access(struct scl_check_item *shared, uint64_t site, uint64_t object, uint64_t start,
                                  uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t kind)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    const struct scl_check_site *row = &item->thread->sites[site];
    const struct scl_access access = {
        item,    site,          row->flags, scl_thread_state_object(item->thread, object), {start, extent_bytes},
        address, .bytes = bytes};
    struct scl_hit hit = scl_hit_in_extent((enum scl_bug)kind, &access);
    hit.variety = hit.offset_bytes < 0;
    hit.leaves_unset = scl_access_is_outside(&access);
    scl_findings_add(item, &hit, "%s of %lu %s %s %s", scl_report_operation(&access), bytes,
                     bytes == 1 ? "byte" : "bytes", row->what, scl_report_title(access.object).text);
}

static bool follows_from(const struct scl_launch_state *launch, const struct scl_hit *hit, const struct scl_hit *cause)
{
    const struct scl_detector *detector =
        &scl_detectors.of[hit->kind == SCL_BUG_BENIGN_RACE ? SCL_BUG_RACE : hit->kind];
    return scl_checker_looks_for(cause->kind) && detector->follows_from && detector->follows_from(launch, hit, cause);
}

void scl_findings_deliver(struct scl_launch_state *launch)
{
    for (struct scl_finding *finding = launch->findings; finding; finding = finding->next) {
        const struct scl_finding *cause = launch->findings;
        while (cause && !follows_from(launch, &finding->hit, &cause->hit))
            cause = cause->next;
        if (!cause)
            deliver(launch, finding);
    }
    for (struct scl_finding *finding = launch->findings, *next; finding; finding = next) {
        next = finding->next;
        free(finding);
    }
}
