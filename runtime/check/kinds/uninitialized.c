/* Reports the uses of unset values, and keeps the shadows where the kernel's own code does not.
 *
 * That code follows unset bits through loads, stores and computations: see compiler/check/taints.c.
 */
#include "runtime/check/kinds/uninitialized.h"

#include "runtime/check/detector.h"

struct item_state {
    uint32_t last_use;      /* The site where it was last reported to use an unset value, or 0. */
    uint32_t padding_bytes; /* After each 3-vector of the asynchronous copy that it is doing its share of, or 0. */
};

static struct item_state *state_of(const struct scl_item_state *item)
{
    return (struct item_state *)item->thread->item_states[SCL_BUG_UNINITIALIZED] + item->local_id;
}

bool scl_uninitialized_is_address(const struct scl_access *access)
{
    const struct scl_check_site *sites = access->item->thread->sites;
    uint32_t use = state_of(access->item)->last_use;
    return use && sites[use].place == sites[access->site].place && scl_checker_looks_for(SCL_BUG_UNINITIALIZED);
}

static void report(struct scl_item_state *item, uint64_t site, uint64_t origin, const char *what, const char *where)
{
    const struct scl_thread_state *thread = item->thread;
    uint64_t read_site = origin >> SCL_ORIGIN_SITE_SHIFT,
             number = origin >> SCL_ORIGIN_OBJECT_SHIFT & SCL_ORIGIN_OBJECT_MASK;
    const struct scl_memory_object *object = number < thread->object_count ? &thread->objects[number] : NULL;
    struct scl_hit hit = {SCL_BUG_UNINITIALIZED, site, object, .cause = object ? 0 : site};
    bool has_site = read_site > 0 && read_site < thread->launch->given.tables->site_count;
    hit.other_site = read_site;
    hit.other_item = SCL_NO_ITEM;
    if (!object && has_site && thread->sites[read_site].what) {
        hit.cause = read_site;
        hit.note = "it was made here";
    } else if (object && has_site) {
        hit.offset_bytes = (uint32_t)origin;
        hit.extent_bytes = object->extent.bytes;
        hit.element_bytes = object->views ? 0 : thread->sites[read_site].element_bytes;
        hit.note = "it was read here";
    }
    scl_findings_add(item, &hit, "an uninitialized value%s%s %s%s", object || hit.note ? " from " : "",
                     object     ? scl_report_title(object).text
                     : hit.note ? thread->sites[read_site].what
                                : "",
                     what, where);
}

static void report_use(struct scl_item_state *item, uint64_t site, uint64_t origin, const char *what)
{
    state_of(item)->last_use = (uint32_t)site;
    report(item, site, origin, what, "");
}

void scl_host_check_use(struct scl_check_item *shared, uint64_t site, uint64_t origin)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    report_use(item, site, origin, item->thread->sites[site].what);
}

static bool is_global(const struct scl_memory_object *object)
{
    return object->space == SCL_IN_GLOBAL || object->space == SCL_IN_IMAGE;
}

/* It counts as set from then on, so that no later launch reports it again. */
void scl_host_check_stored(struct scl_check_item *shared, uint64_t site, uint64_t origin, uint64_t number, char *shadow)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    const struct scl_memory_object *object = scl_thread_state_object(item->thread, number);
    if (!shadow || !is_global(object))
        return;
    uint32_t padding_bytes = state_of(item)->padding_bytes;
    if (!padding_bytes || (uint32_t)origin / padding_bytes % 4 != 3)
        report(item, site, origin, "is stored to ", scl_report_title(object).text);
    memset(shadow, 0, item->thread->sites[site].bytes);
}

static void arrive(struct scl_item_state *item, const struct scl_barrier *barrier)
{
    if (barrier->kind == SCL_BARRIER_COPY)
        state_of(item)->padding_bytes = (uint32_t)item->thread->sites[barrier->site].element_bytes;
}

static void end_share(struct scl_item_state *item)
{
    state_of(item)->padding_bytes = 0;
}

static bool has_unset(const char *shadow, uint64_t bytes, const char *is_data)
{
    for (uint64_t i = 0; i < bytes; i++)
        if (shadow[i] && (!is_data || is_data[i]))
            return true;
    return false;
}

uint64_t scl_host_check_events(struct scl_check_item *item, uint64_t site, uint64_t count, const char *shadow,
                               uint64_t origin)
{
    for (uint64_t i = 0; shadow && i < count && i < SCL_CHECK_SINK_BYTES / sizeof(uint64_t); i++)
        if (has_unset(shadow + i * sizeof(uint64_t), sizeof(uint64_t), NULL)) {
            scl_host_check_use(item, site, origin + i * sizeof(uint64_t));
            return UINT64_MAX;
        }
    return shadow || !count ? count : UINT64_MAX;
}

static uint64_t origin_of(const struct scl_access *read, uint64_t offset_bytes)
{
    return read->site << SCL_ORIGIN_SITE_SHIFT | read->object->extent.object << SCL_ORIGIN_OBJECT_SHIFT |
           (uint32_t)offset_bytes;
}

static bool add_object(struct scl_launch_state *launch, struct scl_thread_state *thread,
                       struct scl_memory_object *object)
{
    (void)launch, (void)thread;
    scl_detector_watch(object, SCL_BUG_UNINITIALIZED, SCL_SITE_ATOMIC);
    return true;
}

static void observe_atomic(const struct scl_access *access)
{
    char *shadow = scl_access_shadow(access);
    if (!shadow || !has_unset(shadow, access->bytes, NULL))
        return;
    if (access->flags & SCL_SITE_READS)
        report(access->item, access->site, origin_of(access, access->address - access->extent.start),
               "is used by an atomic operation", "");
    memset(shadow, 0, access->bytes);
}

static void copy(const struct scl_access *write, uint64_t origin)
{
    const char *is_data = write->item->thread->sites[write->site].is_data;
    const char *from = write->data ? write->data_shadow : NULL;
    char *to = scl_access_shadow(write);
    /* Without its type, only a copy that has no set byte is sure to be more than padding. */
    if (from && is_global(write->object) &&
        (is_data ? has_unset(from, write->bytes, is_data) : !memchr(from, 0, write->bytes)))
        report(write->item, write->site, origin, "is stored to ", scl_report_title(write->object).text);
    if (to && from && !is_global(write->object))
        memmove(to, from, write->bytes);
    else if (to)
        memset(to, 0, write->bytes);
}

/* The colour's components that the format keeps. */
static uint64_t stored_channels(uint32_t format)
{
    uint64_t channels = 0;
    for (unsigned i = 0; i < 4; i++)
        channels |= (uint64_t)((format >> (SCL_FORMAT_SLOTS + 3 * (3 - i)) & 7) != SCL_SLOT_ABSENT) << i;
    uint32_t order = scl_format_order(format);
    return order == SCL_ORDER_INTENSITY || order == SCL_ORDER_LUMINANCE || order == SCL_ORDER_DEPTH ? 1 : channels;
}

static void follow_texel(struct scl_texel_access *texel)
{
    const struct scl_access *access = &texel->access;
    char *shadow = scl_access_shadow(access);
    if (!shadow)
        return;
    if (access->flags & SCL_SITE_READS) {
        texel->origin = *shadow ? origin_of(access, 0) : 0;
        return;
    }
    if (texel->unset_channels & stored_channels(access->object->views[texel->level].format))
        report_use(access->item, access->site, texel->origin, "is written to an image");
    memset(shadow, 0, access->bytes);
}

static void begin_group(struct scl_thread_state *thread)
{
    bool is_zeroed = thread->launch->given.info->module->zeroes_memory || scl_profile()->confined;
    memset(thread->local_shadow, is_zeroed ? 0 : -1, thread->worker->local_bytes);
}

/* After a divergence nothing is where it should be. */
static bool follows_from(const struct scl_launch_state *launch, const struct scl_hit *hit, const struct scl_hit *cause)
{
    (void)launch;
    return cause->kind == SCL_BUG_DIVERGENCE ||
           (cause->leaves_unset && hit->object && cause->object && !strcmp(hit->object->name, cause->object->name));
}

const struct scl_detector scl_detector_UNINITIALIZED = {
    .is_always_on = true,
    .item_state_bytes = sizeof(struct item_state),
    .begin_group = begin_group,
    .add_object = add_object,
    .observe = observe_atomic,
    .copy = copy,
    .texel = follow_texel,
    .arrive = arrive,
    .end_share = end_share,
    .follows_from = follows_from,
};
