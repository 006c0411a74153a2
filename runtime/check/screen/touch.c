/* Tests a vector of accesses against the stamps of their granules, and leaves their own.
 *
 * Two threads that touch one granule in the same instant may both find it free. So may they in the exact checker.
 */
#include "runtime/check/screen/state.h"

#include <sched.h>

#define INLINE __attribute__((always_inline, no_sanitize("thread"))) static inline
#define APART __attribute__((noinline, no_sanitize("thread"))) static

enum { OPERATION_MASK = (1 << SCL_SCREEN_OBJECT_SHIFT) - 1 };

/* The stamps that come before an access: `count` from `first`, and 0. Those from `start` are its own phase's. */
struct order {
    uint32_t first, count;
    uint32_t start, phase_stamps;
    uint32_t least_writer; /* Of a granule that this group has set. */
};

/* What an earlier group left in local memory comes before, and is unset. */
INLINE struct order order_for(const struct scl_screen_thread *thread, const struct scl_screened_object *object)
{
    const struct scl_phase *phase = &thread->phases[object->is_local ? SCL_IN_LOCAL : SCL_IN_GLOBAL];
    uint32_t first = object->is_local ? 0 : phase->group_start;
    return (struct order){first, phase->start - first, phase->start, thread->phase_stamps,
                          object->is_local ? phase->group_start : 0};
}

INLINE bool comes_before(struct order order, uint32_t stamp, uint32_t own)
{
    return (stamp == 0) | (stamp == own) | (stamp - order.first < order.count);
}

/* In these two, granule k is touched by the work-item whose stamp is own + k * step. */
INLINE void stamp_reads(struct order order, const uint32_t *restrict writers, uint32_t *restrict readers, size_t count,
                        uint32_t own, uint32_t step)
{
    uint32_t is_wrong = 0;
    for (size_t k = 0; k < count; k++, own += step) {
        is_wrong |= !comes_before(order, writers[k], own) | (writers[k] < order.least_writer);
        uint32_t others = readers[k] - order.start < order.phase_stamps ? order.start + SCL_STAMP_OF_READERS
                                                                        : SCL_STAMP_OF_ALL_READERS;
        readers[k] = comes_before(order, readers[k], own) ? own : others;
    }
    if (is_wrong)
        scl_host_screen_give_up();
}

INLINE void stamp_writes(struct order order, uint32_t *restrict writers, const uint32_t *restrict readers, size_t count,
                         uint32_t own, uint32_t step)
{
    uint32_t is_wrong = 0;
    for (size_t k = 0; k < count; k++, own += step) {
        is_wrong |= !comes_before(order, writers[k], own) | !comes_before(order, readers[k], own);
        writers[k] = own;
    }
    if (is_wrong)
        scl_host_screen_give_up();
}

INLINE void note_chunks(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    uint64_t start = object->ledger_offset + offset;
    for (uint64_t chunk = start >> SCL_LEDGER_CHUNK_SHIFT; chunk <= (start + bytes - 1) >> SCL_LEDGER_CHUNK_SHIFT; chunk++)
        if (!object->ledger->is_touched[chunk])
            object->ledger->is_touched[chunk] = true;
}

INLINE void save(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    const struct scl_ledger *ledger = object->ledger;
    memcpy(ledger->saved + object->ledger_offset + offset, ledger->data + object->ledger_offset + offset, bytes);
}

INLINE void save_unwritten(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    unsigned shift = object->granule_shift;
    const uint32_t *writers = object->writers + (offset >> shift);
    uint32_t unwritten_count = 0;
    for (size_t k = 0; k < bytes >> shift; k++)
        unwritten_count += !writers[k];
    if (unwritten_count == bytes >> shift)
        save(object, offset, bytes);
    else
        for (size_t k = 0; unwritten_count && k < bytes >> shift; k++)
            if (!writers[k])
                save(object, offset + (k << shift), UINT64_C(1) << shift);
}

APART void require_set(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    char unset = 0;
    for (uint64_t i = offset; i < offset + bytes; i++)
        unset |= object->shadow[i];
    for (uint64_t i = offset; unset && i < offset + bytes; i++)
        if (object->shadow[i] && !(object->writers && object->writers[i >> object->granule_shift]))
            scl_host_screen_give_up();
}

/* Other threads may be about to update the granule too, and must wait until it is saved. */
APART void claim(const struct scl_screened_object *object, uint64_t granule)
{
    _Atomic uint32_t *writer = (_Atomic uint32_t *)&object->writers[granule];
    if (atomic_compare_exchange_strong(writer, &(uint32_t){0}, SCL_STAMP_OF_SAVING)) {
        save(object, granule << object->granule_shift, UINT64_C(1) << object->granule_shift);
        atomic_store(writer, SCL_STAMP_OF_ALL_ATOMICS);
    }
    while (atomic_load(writer) == SCL_STAMP_OF_SAVING)
        sched_yield();
}

/* Its stamp forgets who made it, so not even the work-item's own plain accesses in this phase may have come before. */
INLINE void stamp_atomic(const struct scl_screen_thread *thread, const struct scl_screened_object *object,
                         uint64_t granule)
{
    uint32_t writer = atomic_load_explicit((_Atomic uint32_t *)&object->writers[granule], memory_order_acquire);
    if (!object->is_local && (writer == 0 || writer == SCL_STAMP_OF_SAVING)) {
        claim(object, granule);
        writer = object->writers[granule];
    }
    if (thread->run->is_only_bounds)
        return;
    struct order order = order_for(thread, object);
    uint32_t own = order.start + SCL_STAMP_OF_ATOMICS;
    if (writer == own || writer == SCL_STAMP_OF_ALL_ATOMICS)
        return;
    /* After the group's plain write, only the group may update it. */
    if (!comes_before(order, writer, 0) || writer < order.least_writer)
        scl_host_screen_give_up();
    object->writers[granule] = own;
}

/* All that does not depend on the work-item. */
INLINE void admit(const struct scl_screened_object *object, enum scl_screen_operation kind, uint64_t offset, uint64_t bytes)
{
    uint64_t reach = kind == SCL_SCREEN_READ    ? object->readable_bytes
                     : kind == SCL_SCREEN_WRITE ? object->writable_bytes
                                                : object->readable_bytes & object->writable_bytes;
    if (offset > reach || bytes > reach - offset)
        scl_host_screen_give_up();
    if (kind != SCL_SCREEN_WRITE && offset + bytes > object->set_bytes)
        require_set(object, offset, bytes);
    const struct scl_footprint *footprint = object->footprint;
    if (footprint)
        scl_footprint_mark(footprint, kind == SCL_SCREEN_READ ? footprint->read : footprint->written, object->address + offset,
                           bytes, kind == SCL_SCREEN_ATOMIC ? SCL_MARK_ATOMIC : SCL_MARK_PLAIN);
}

/* Touches consecutive bytes. Each granule of them is another work-item's if `step` is 1, and all are one's if it is 0. */
INLINE void touch_span(const struct scl_screen_thread *thread, const struct scl_screened_object *object,
                       enum scl_screen_operation kind, uint64_t offset, uint64_t bytes, unsigned shift, uint32_t id, uint32_t step)
{
    admit(object, kind, offset, bytes);
    if (!object->writers)
        return;
    size_t first = offset >> shift, count = bytes >> shift;
    if ((first << shift != offset) | (count << shift != bytes))
        scl_host_screen_give_up();
    if (object->ledger)
        note_chunks(object, offset, bytes);
    struct order order = order_for(thread, object);
    uint32_t own = order.start + id;
    if (kind == SCL_SCREEN_READ) {
        stamp_reads(order, object->writers + first, object->readers + first, count, own, step);
    } else if (kind == SCL_SCREEN_WRITE) {
        if (object->ledger && object->ledger->saves)
            save_unwritten(object, offset, bytes);
        if (!thread->run->is_only_bounds)
            stamp_writes(order, object->writers + first, object->readers + first, count, own, step);
        else
            for (size_t k = 0; k < count; k++)
                object->writers[first + k] = SCL_STAMP_OF_ALL_ATOMICS;
    } else {
        for (size_t k = 0; k < count; k++) {
            if (!thread->run->is_only_bounds && !comes_before(order, object->readers[first + k], 0))
                scl_host_screen_give_up();
            stamp_atomic(thread, object, first + k);
        }
    }
}

/* The arguments of scl_host_screen_touch. */
struct lanes {
    uint64_t bytes, first;
    int64_t stride;
    uint64_t mask;
    uint32_t id; /* Lane 0's stamp, from the start of the phase. */
};

INLINE uint64_t offset_of(const struct scl_screen_thread *thread, struct lanes lanes, uint32_t lane)
{
    return lanes.stride == SCL_STRIDE_NONE ? thread->shared.lane_words[lane] : lanes.first + lane * (uint64_t)lanes.stride;
}

INLINE void touch_each(const struct scl_screen_thread *thread, const struct scl_screened_object *object,
                       enum scl_screen_operation kind, struct lanes lanes)
{
    /* So that its loops are known to take one trip. */
    bool is_one_word = lanes.bytes == sizeof(uint32_t) && object->granule_shift == 2;
    for (uint64_t mask = lanes.mask; mask; mask &= mask - 1) {
        uint32_t lane = (uint32_t)__builtin_ctzll(mask);
        if (is_one_word)
            touch_span(thread, object, kind, offset_of(thread, lanes, lane), sizeof(uint32_t), 2, lanes.id + lane, 0);
        else
            touch_span(thread, object, kind, offset_of(thread, lanes, lane), lanes.bytes, object->granule_shift,
                       lanes.id + lane, 0);
    }
}

/* Returns how many lanes are active, if they are neighbours and so are their bytes. Else 0. */
INLINE uint32_t count_run(struct lanes lanes)
{
    uint64_t bits = lanes.mask >> __builtin_ctzll(lanes.mask);
    return lanes.stride == (int64_t)lanes.bytes && !((bits + 1) & bits) ? 64 - (uint32_t)__builtin_clzll(bits) : 0;
}

INLINE void touch(const struct scl_screen_thread *thread, const struct scl_screened_object *object,
                  enum scl_screen_operation kind, struct lanes lanes)
{
    uint32_t lowest = (uint32_t)__builtin_ctzll(lanes.mask), count = count_run(lanes), shift = object->granule_shift;
    bool is_alone = !(lanes.mask & (lanes.mask - 1)), is_only_bounds = thread->run->is_only_bounds;
    if (lanes.stride == 0 && (kind != SCL_SCREEN_WRITE || is_alone || is_only_bounds))
        touch_span(thread, object, kind, lanes.first, lanes.bytes, shift, is_alone ? lanes.id + lowest : SCL_STAMP_OF_READERS, 0);
    else if (count && (is_only_bounds || lanes.bytes == UINT64_C(1) << shift))
        touch_span(thread, object, kind, lanes.first + lowest * lanes.bytes, count * lanes.bytes, shift, lanes.id + lowest, 1);
    else
        touch_each(thread, object, kind, lanes);
}

APART void touch_stamped(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride, uint64_t first_id,
                         uint64_t mask)
{
    const struct scl_screen_thread *thread = scl_screen_thread(worker);
    const struct scl_screened_object *object = &thread->objects[(uint32_t)access >> SCL_SCREEN_OBJECT_SHIFT];
    const struct lanes lanes = {access >> SCL_SCREEN_BYTES_SHIFT, first, stride, mask,
                                SCL_STAMP_OF_FIRST_ITEM + (uint32_t)first_id};
    switch (access & OPERATION_MASK) {
    case SCL_SCREEN_READ:
        touch(thread, object, SCL_SCREEN_READ, lanes);
        break;
    case SCL_SCREEN_WRITE:
        touch(thread, object, SCL_SCREEN_WRITE, lanes);
        break;
    default:
        touch(thread, object, SCL_SCREEN_ATOMIC, lanes);
    }
}

APART void read_each(const struct scl_screen_thread *thread, const struct scl_screened_object *object, uint64_t bytes,
                     uint64_t first, int64_t stride, uint64_t mask)
{
    for (; mask; mask &= mask - 1) {
        uint64_t offset = offset_of(thread, (struct lanes){.first = first, .stride = stride}, (uint32_t)__builtin_ctzll(mask));
        if (bytes == sizeof(uint32_t))
            admit(object, SCL_SCREEN_READ, offset, sizeof(uint32_t));
        else
            admit(object, SCL_SCREEN_READ, offset, bytes);
    }
}

APART void read_span(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    admit(object, SCL_SCREEN_READ, offset, bytes);
}

/* Most accesses read what nothing writes, which needs no stamps. */
void scl_host_screen_touch(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride, uint64_t first_id,
                           uint64_t mask)
{
    const struct scl_screen_thread *thread = (struct scl_screen_thread *)worker->screen;
    const struct scl_screened_object *object = &thread->objects[(uint32_t)access >> SCL_SCREEN_OBJECT_SHIFT];
    const struct lanes lanes = {access >> SCL_SCREEN_BYTES_SHIFT, first, stride, .mask = mask};
    if (!mask || !lanes.bytes)
        return;
    if (object->writers || (access & OPERATION_MASK) != SCL_SCREEN_READ)
        touch_stamped(worker, access, first, stride, first_id, mask);
    else if (stride == 0)
        read_span(object, first, lanes.bytes);
    else if (count_run(lanes))
        read_span(object, first + (uint64_t)__builtin_ctzll(mask) * lanes.bytes, count_run(lanes) * lanes.bytes);
    else
        read_each(thread, object, lanes.bytes, first, stride, mask);
}
