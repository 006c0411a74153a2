/* Remembers the bytes that a call touches through each parameter. It is a bug if two parameters reach one byte, one of
 * them is `restrict`, and the byte is written. compiler/check/restrict.c says which accesses come here. */
#include "runtime/check/kinds/restrict.h"

#include "runtime/check/detector.h"

#include <sys/param.h>

/* A call that touches more chunks than fit is still checked against those that do. */
enum { CHUNK_BYTES = 64, FIRST_CAPACITY = 16, MOST_CAPACITY = 1 << 14 };

/* What one parameter has touched of a chunk, with a bit for each byte. It is free if `touched` is 0. */
struct footprint {
    uint64_t chunk, touched, written;
    uint32_t parameter, site;
};

struct scl_restricted_call {
    struct scl_restricted_call *outer;
    uint64_t number;
    size_t count, capacity;
    struct footprint *table; /* By a hash of the chunk, and never over half full. */
};

static struct scl_restricted_call **calls_of(const struct scl_thread_state *thread, uint32_t local_id)
{
    return &((struct scl_restrict_item *)thread->item_states[SCL_BUG_ACCESS])[local_id].calls;
}

static void drop_innermost(struct scl_restricted_call **calls)
{
    struct scl_restricted_call *call = *calls;
    *calls = call->outer;
    free(call->table);
    free(call);
}

void scl_restrict_end_thread(struct scl_thread_state *thread)
{
    for (uint32_t i = 0; thread->has_group && i < thread->item_count; i++)
        while (*calls_of(thread, i))
            drop_innermost(calls_of(thread, i));
}

/* Without memory the call goes unchecked. */
void scl_host_check_call(struct scl_check_item *shared, uint64_t number, uint64_t begins)
{
    const struct scl_item_state *item = (struct scl_item_state *)shared;
    struct scl_restricted_call **calls = calls_of(item->thread, item->local_id);
    struct scl_restricted_call *call = begins ? malloc(sizeof *call) : NULL;
    if (call) {
        *call = (struct scl_restricted_call){*calls, .number = number};
        *calls = call;
    } else if (*calls && (*calls)->number == number) {
        drop_innermost(calls);
    }
}

static size_t home_of(const struct scl_restricted_call *call, uint64_t chunk)
{
    return (chunk * UINT64_C(0x9e3779b97f4a7c15) >> 32) % call->capacity;
}

/* The parameter's own footprint, or else the free one where it belongs. */
static struct footprint *find(const struct scl_restricted_call *call, uint64_t chunk, uint32_t parameter)
{
    size_t at = home_of(call, chunk);
    while (call->table[at].touched && (call->table[at].chunk != chunk || call->table[at].parameter != parameter))
        at = (at + 1) % call->capacity;
    return &call->table[at];
}

/* Returns whether there is room for another footprint. */
static bool make_room(struct scl_restricted_call *call)
{
    if (2 * call->count < call->capacity)
        return true;
    struct scl_restricted_call grown = *call;
    grown.capacity = MAX(2 * call->capacity, FIRST_CAPACITY);
    grown.table = grown.capacity <= MOST_CAPACITY ? calloc(grown.capacity, sizeof *grown.table) : NULL;
    if (!grown.table)
        return false;
    for (size_t i = 0; i < call->capacity; i++)
        if (call->table[i].touched)
            *find(&grown, call->table[i].chunk, call->table[i].parameter) = call->table[i];
    free(call->table);
    *call = grown;
    return true;
}

/* Libraries run a kernel in place all the same. That is a warning so long as it only overwrites what it has read. */
static void report(const struct scl_access *access, const struct footprint *own, const struct footprint *other)
{
    bool is_in_place = own->parameter & SCL_PARAMETER_IS_KERNELS && !(other->written & own->touched);
    struct scl_hit hit = scl_hit_in_extent(is_in_place ? SCL_BUG_PORTABILITY : SCL_BUG_ACCESS, access);
    hit.cause = 0; /* The call is at fault, on however many lines its parameters meet. */
    hit.note = "the other parameter is used here";
    hit.other_site = other->site;
    hit.other_item = SCL_NO_ITEM;
    scl_findings_add(access->item, &hit,
                     "%s %s through parameter %u of %s meets an access through parameter %u, despite restrict",
                     scl_report_operation_on(access), scl_report_title(access->object).text,
                     own->parameter & SCL_PARAMETER_INDEX_MASK,
                     scl_launch_state_place(access->item->thread->launch, access->site)->function,
                     other->parameter & SCL_PARAMETER_INDEX_MASK);
}

static void touch(struct scl_restricted_call *call, const struct scl_access *access, struct footprint next)
{
    bool has_room = make_room(call);
    if (!call->table)
        return;
    for (size_t at = home_of(call, next.chunk); call->table[at].touched; at = (at + 1) % call->capacity) {
        const struct footprint *other = &call->table[at];
        if (other->chunk == next.chunk && other->parameter != next.parameter &&
            (other->parameter | next.parameter) & SCL_PARAMETER_IS_RESTRICTED &&
            (other->written & next.touched) | (other->touched & next.written))
            report(access, &next, other);
    }
    struct footprint *own = find(call, next.chunk, next.parameter);
    if (!own->touched && !has_room)
        return;
    call->count += !own->touched;
    next.touched |= own->touched;
    next.written |= own->written;
    *own = next;
}

void scl_host_check_parameter(struct scl_check_item *shared, uint64_t site, uint64_t object, uint64_t start,
                              uint64_t extent_bytes, uint64_t address, uint64_t bytes, uint64_t number,
                              uint64_t parameter)
{
    struct scl_item_state *item = (struct scl_item_state *)shared;
    const struct scl_check_site *row = &item->thread->sites[site];
    const struct scl_access access = {
        item,    site,          row->flags, scl_thread_state_object(item->thread, object), {start, extent_bytes},
        address, .bytes = bytes};
    struct scl_restricted_call *call = *calls_of(item->thread, item->local_id);
    while (call && call->number != number)
        call = call->outer;
    const char *is_accessed = row->flags & SCL_SITE_COPIES ? NULL : row->is_data;
    for (uint64_t i = 0, mask = 0; call && i < bytes; i++) {
        mask |= (uint64_t)(!is_accessed || is_accessed[i]) << (address + i) % CHUNK_BYTES;
        if (!mask || (i + 1 < bytes && (address + i + 1) % CHUNK_BYTES))
            continue;
        touch(call, &access,
              (struct footprint){(address + i) / CHUNK_BYTES, mask, row->flags & SCL_SITE_WRITES ? mask : 0,
                                 (uint32_t)parameter, (uint32_t)site});
        mask = 0;
    }
}
