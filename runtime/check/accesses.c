/* Takes a kernel's accesses through pointers to the detectors, and makes its copies. */
#include "runtime/check/detectors.h"
#include "runtime/check/strays.h"

#include <sys/param.h>

// NOLINTBEGIN(performance-no-int-to-ptr): kernels pass addresses as words.

/* The shadow of what is read from an object that has none. */
static char all_set[SCL_CHECK_SINK_BYTES];

static bool is_misaligned(const struct scl_check_site *site, uint64_t address)
{
    return address & (site->alignment - 1);
}

static bool is_permitted(const struct scl_access *access)
{
    if (scl_access_is_outside(access) || is_misaligned(&access->item->thread->sites[access->site], access->address))
        SCL_EACH_DETECTOR (detector, permit_stray)
            if (!detector->permit_stray(access))
                return false;
    return scl_detectors_check(access);
}

/* All that an ordinary access needs none of. Returns what scl_host_check_read does. */
__attribute__((noinline)) static uint64_t check_closely(const struct scl_access *access)
{
    char *sink = access->item->thread->sink;
    if (access->bytes == 0 || (access->flags & SCL_SITE_MAY_BE_NULL && !access->address))
        return access->flags & SCL_SITE_MAY_BE_NULL ? (uintptr_t)sink : 0;
    if (!is_permitted(access)) {
        memset(sink, 0, MIN(access->bytes, SCL_CHECK_SINK_BYTES));
        return 0;
    }
    char *shadow = scl_access_shadow(access);
    return (uintptr_t)(shadow ? shadow : access->flags & SCL_SITE_WRITES ? sink : all_set);
}

static inline struct scl_access describe(struct scl_check_item *shared, uint64_t site, uint64_t object,
                                         struct scl_span extent, uint64_t address, uint64_t bytes)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    return (struct scl_access){.item = item,
                               .site = site,
                               .flags = item->thread->sites[site].flags,
                               .object = scl_thread_state_object(item->thread, object),
                               .extent = extent,
                               .address = address,
                               .bytes = bytes};
}

/* An ordinary access is within its extent, aligned, and has a shadow. */
static inline bool is_ordinary(const struct scl_check_site *site, const struct scl_memory_object *object,
                               struct scl_span extent, uint64_t address)
{
    return site->bytes - 1 < extent.bytes && address - extent.start <= extent.bytes - site->bytes &&
           !is_misaligned(site, address) && object->shadow_delta;
}

/* For an access of its site's size. `operand` is a write's value or an atomic operation's scope. */
__attribute__((always_inline)) static inline uint64_t check(struct scl_check_item *shared, uint64_t site,
                                                            uint64_t number, struct scl_span extent, uint64_t address,
                                                            uint64_t operand, bool may_have_data)
{
    const struct scl_check_site *row = &((struct scl_item_state *)shared)->thread->sites[site];
    struct scl_access access = describe(shared, site, number, extent, address, row->bytes);
    const struct scl_memory_object *object = access.object;
    unsigned watchers = object->watchers[access.flags & SCL_SITE_OPERATION];
    access.value = operand;
    if (may_have_data && access.flags & SCL_SITE_HAS_DATA)
        access.data = access.bytes > sizeof operand ? (const char *)operand : (const char *)&access.value;
    if (!is_ordinary(row, object, extent, address) || watchers & scl_detectors.permitters)
        return check_closely(&access);
    uint64_t shadow = address + object->shadow_delta;
    for (watchers &= scl_detectors.observers; watchers; watchers &= watchers - 1)
        scl_detectors.of[__builtin_ctz(watchers)].observe(&access);
    return shadow;
}

__attribute__((noinline)) static uint64_t check_read(struct scl_check_item *item, uint64_t site, uint64_t object,
                                                     uint64_t start, uint64_t extent_bytes, uint64_t address)
{
    return check(item, site, object, (struct scl_span){start, extent_bytes}, address, 0, false);
}

/* Most reads are of inputs that no detector watches, and those need no frame. */
uint64_t scl_host_check_read(struct scl_check_item *item, uint64_t site, uint64_t number, uint64_t start,
                             uint64_t extent_bytes, uint64_t address)
{
    const struct scl_thread_state *thread = ((struct scl_item_state *)item)->thread;
    const struct scl_memory_object *object = scl_thread_state_object(thread, number);
    if (object->watchers[SCL_SITE_READS] ||
        !is_ordinary(&thread->sites[site], object, (struct scl_span){start, extent_bytes}, address))
        return check_read(item, site, number, start, extent_bytes, address);
    return address + object->shadow_delta;
}

uint64_t scl_host_check_write(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                              uint64_t extent_bytes, uint64_t address, uint64_t value)
{
    return check(item, site, object, (struct scl_span){start, extent_bytes}, address, value, true);
}

uint64_t scl_host_check_atomic(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                               uint64_t extent_bytes, uint64_t address, uint64_t scope)
{
    return check(item, site, object, (struct scl_span){start, extent_bytes}, address, scope, false);
}

uint64_t scl_host_check_source(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                               uint64_t extent_bytes, uint64_t address, uint64_t bytes)
{
    struct scl_access read = describe(item, site, object, (struct scl_span){start, extent_bytes}, address, bytes);
    return check_closely(&read);
}

static void write_range(const struct scl_access *write, uint64_t origin)
{
    if (!check_closely(write))
        return;
    SCL_EACH_DETECTOR (detector, copy)
        detector->copy(write, origin);
    if (write->data)
        memmove((char *)write->address, write->data, write->bytes);
    else
        memset((char *)write->address, (int)write->value, write->bytes);
}

void scl_host_check_copy(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t address, uint64_t bytes, const char *from,
                         const char *from_shadow, uint64_t origin)
{
    struct scl_access write = describe(item, site, object, (struct scl_span){start, extent_bytes}, address, bytes);
    write.data = from_shadow ? from : NULL;
    write.data_shadow = from_shadow == all_set ? NULL : from_shadow;
    write_range(&write, origin);
    if (from_shadow)
        scl_strays_copy(write.item->thread, address, (uintptr_t)from, bytes);
}

void scl_host_check_fill(struct scl_check_item *item, uint64_t site, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t value)
{
    struct scl_access write = describe(item, site, object, (struct scl_span){start, extent_bytes}, address, bytes);
    write.value = value;
    write_range(&write, 0);
}

// NOLINTEND(performance-no-int-to-ptr)
