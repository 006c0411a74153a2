/* Tests a vector of accesses against the stamps of their granules, and leaves their own.
 *
 * Two threads that touch one granule in the same instant may both find it free. So may they in the exact checker.
 */
#include "runtime/check/screen/state.h"

#include <sched.h>
#include <sys/param.h>

#define INLINE __attribute__((always_inline, no_sanitize("thread"))) static inline
#define APART __attribute__((noinline, no_sanitize("thread"))) static

enum { OPERATION_MASK = (1 << SCL_SCREEN_OBJECT_SHIFT) - 1 };

/* The stamps that come before an access: `count` from `first`, and 0. Those from `start` are its own phase's. */
struct order {
    uint32_t first, count;
    uint32_t start, phase_stamps;
    uint32_t least_writer; /* Of a granule that this group has set. */
    bool is_ignored;       /* Only bounds matter, and a stamp only says that the granule is saved. */
};

/* What an earlier group left in local memory comes before, and is unset. No phase follows the fences of images. */
INLINE struct order order_for(const struct scl_screen_thread *thread, const struct scl_screened_object *object)
{
    const struct scl_phase *phase = &thread->phases[object->is_local ? SCL_IN_LOCAL : SCL_IN_GLOBAL];
    uint32_t first = object->is_local ? 0 : object->is_image ? phase->start : phase->group_start;
    return (struct order){first,
                          phase->start - first,
                          phase->start,
                          thread->phase_stamps,
                          object->is_local ? phase->group_start : 0,
                          thread->run->is_only_bounds};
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
        is_wrong |= !comes_before(order, writers[k], own);
        is_wrong |= !comes_before(order, readers[k], own);
        writers[k] = own;
    }
    if (is_wrong)
        scl_host_screen_give_up();
}

INLINE void note_chunks(const struct scl_screened_object *object, uint64_t offset, uint64_t bytes)
{
    uint64_t start = object->ledger_offset + offset;
    for (uint64_t chunk = start >> SCL_LEDGER_CHUNK_SHIFT; chunk <= (start + bytes - 1) >> SCL_LEDGER_CHUNK_SHIFT;
         chunk++)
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
    uint8_t unset = 0;
    for (uint64_t i = offset; i < offset + bytes; i++)
        unset |= (uint8_t)object->shadow[i];
    for (uint64_t i = offset; unset && i < offset + bytes; i++)
        if (object->shadow[i] && !(object->writers && object->writers[i >> object->granule_shift]))
            scl_host_screen_give_up();
}

/* Other threads may be about to update the granule too, and must wait until it is saved. */
APART void claim(const struct scl_ledger *ledger, uint32_t *stamp)
{
    _Atomic uint32_t *writer = (_Atomic uint32_t *)stamp;
    if (atomic_compare_exchange_strong(writer, &(uint32_t){0}, SCL_STAMP_OF_SAVING)) {
        size_t offset = (size_t)(stamp - ledger->writers) << ledger->granule_shift;
        memcpy(ledger->saved + offset, ledger->data + offset, (size_t)1 << ledger->granule_shift);
        atomic_store(writer, SCL_STAMP_OF_ALL_ATOMICS);
    }
    while (atomic_load(writer) == SCL_STAMP_OF_SAVING)
        sched_yield();
}

/* Its stamp forgets who made it, so not even the work-item's own plain accesses in this phase may have come before. */
INLINE void stamp_atomic(struct order order, const struct scl_screened_object *object, uint64_t granule)
{
    uint32_t writer = atomic_load_explicit((_Atomic uint32_t *)&object->writers[granule], memory_order_acquire);
    if (!object->is_local && (writer == 0 || writer == SCL_STAMP_OF_SAVING)) {
        claim(object->ledger, object->writers + granule);
        writer = object->writers[granule];
    }
    uint32_t own = order.start + SCL_STAMP_OF_ATOMICS;
    if (order.is_ignored)
        return;
    if (!comes_before(order, object->readers[granule], 0))
        scl_host_screen_give_up();
    if (writer == own || writer == SCL_STAMP_OF_ALL_ATOMICS)
        return;
    /* After the group's plain write, only the group may update it. */
    if (!comes_before(order, writer, 0) || writer < order.least_writer)
        scl_host_screen_give_up();
    object->writers[granule] = own;
}

/* All that does not depend on the work-item. */
INLINE void admit(const struct scl_screened_object *object, enum scl_screen_operation kind, uint64_t offset,
                  uint64_t bytes)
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
        scl_footprint_mark(footprint, kind == SCL_SCREEN_READ ? footprint->read : footprint->written,
                           object->address + offset, bytes,
                           kind == SCL_SCREEN_ATOMIC ? SCL_MARK_ATOMIC : SCL_MARK_PLAIN);
}

/* Granule k from `first` is touched by the work-item whose stamp is own + k * step. */
INLINE void stamp(struct order order, const struct scl_screened_object *object, enum scl_screen_operation kind,
                  size_t first, size_t count, uint32_t own, uint32_t step)
{
    if (kind == SCL_SCREEN_READ) {
        stamp_reads(order, object->writers + first, object->readers + first, count, own, step);
    } else if (kind == SCL_SCREEN_ATOMIC) {
        for (size_t k = 0; k < count; k++)
            stamp_atomic(order, object, first + k);
    } else if (order.is_ignored) {
        for (size_t k = 0; k < count; k++)
            object->writers[first + k] = SCL_STAMP_OF_ALL_ATOMICS;
    } else {
        stamp_writes(order, object->writers + first, object->readers + first, count, own, step);
    }
}

/* Touches `count` granules, which are `bytes` in all. */
INLINE void touch_span(struct order order, struct scl_screened_object *object, enum scl_screen_operation kind,
                       uint64_t offset, uint64_t bytes, size_t count, uint32_t id, uint32_t step)
{
    admit(object, kind, offset, bytes);
    if (offset & ((UINT64_C(1) << object->granule_shift) - 1))
        scl_host_screen_give_up();
    object->hull.start = MIN(object->hull.start, offset);
    object->hull.end = MAX(object->hull.end, offset + bytes);
    note_chunks(object, offset, bytes);
    if (kind == SCL_SCREEN_WRITE && object->ledger->saves)
        save_unwritten(object, offset, bytes);
    stamp(order, object, kind, offset >> object->granule_shift, count, order.start + id, step);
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
    return lanes.stride == SCL_STRIDE_NONE ? thread->shared.lane_words[lane]
                                           : lanes.first + lane * (uint64_t)lanes.stride;
}

/* Local memory has no ledger, footprint or shadow, and nothing else watches it. */
INLINE void touch_local(struct order order, const struct scl_screened_object *object, enum scl_screen_operation kind,
                        uint64_t offset, uint64_t bytes, size_t count, uint32_t id, uint32_t step)
{
    uint64_t reach = object->readable_bytes & object->writable_bytes;
    if (offset > reach || bytes > reach - offset || offset & ((UINT64_C(1) << object->granule_shift) - 1))
        scl_host_screen_give_up();
    stamp(order, object, kind, offset >> object->granule_shift, count, order.start + id, step);
}

/* Returns how many lanes are active, if they are neighbours and so are their bytes. Else 0. */
INLINE uint32_t count_run(struct lanes lanes)
{
    uint64_t bits = lanes.mask >> __builtin_ctzll(lanes.mask);
    return lanes.stride == (int64_t)lanes.bytes && !((bits + 1) & bits) ? 64 - (uint32_t)__builtin_clzll(bits) : 0;
}

INLINE void touch(const struct scl_screen_thread *thread, struct scl_screened_object *object, bool is_local,
                  enum scl_screen_operation kind, struct lanes lanes)
{
    const struct order order = order_for(thread, object);
    const struct scl_screened_object copy = *object; /* Which no store to a stamp can change. */
    uint32_t lowest = (uint32_t)__builtin_ctzll(lanes.mask), run = count_run(lanes);
    size_t count = lanes.bytes >> copy.granule_shift;
    bool is_alone = !(lanes.mask & (lanes.mask - 1));
    if (!copy.writers || count << copy.granule_shift != lanes.bytes)
        scl_host_screen_give_up();
#define TOUCH(...)                                                                                                     \
    (is_local ? touch_local(order, &copy, kind, __VA_ARGS__) : touch_span(order, object, kind, __VA_ARGS__))
    if (lanes.stride == 0 && (kind != SCL_SCREEN_WRITE || is_alone || order.is_ignored)) {
        TOUCH(lanes.first, lanes.bytes, count, is_alone ? lanes.id + lowest : SCL_STAMP_OF_READERS, 0);
    } else if (run && (order.is_ignored || count == 1)) {
        TOUCH(lanes.first + lowest * lanes.bytes, run * lanes.bytes, run * count, lanes.id + lowest, 1);
    } else {
        for (uint64_t mask = lanes.mask; mask; mask &= mask - 1) {
            uint32_t lane = (uint32_t)__builtin_ctzll(mask);
            if (count == 1) /* So that its loops are known to take one trip. */
                TOUCH(offset_of(thread, lanes, lane), lanes.bytes, 1, lanes.id + lane, 0);
            else
                TOUCH(offset_of(thread, lanes, lane), lanes.bytes, count, lanes.id + lane, 0);
        }
    }
#undef TOUCH
}

INLINE void touch_by_kind(struct scl_worker *worker, bool is_local, uint64_t access, struct lanes lanes)
{
    const struct scl_screen_thread *thread = scl_screen_thread(worker);
    struct scl_screened_object *object = &thread->objects[(uint32_t)access >> SCL_SCREEN_OBJECT_SHIFT];
    if ((access & OPERATION_MASK) == SCL_SCREEN_READ)
        touch(thread, object, is_local, SCL_SCREEN_READ, lanes);
    else if ((access & OPERATION_MASK) == SCL_SCREEN_WRITE)
        touch(thread, object, is_local, SCL_SCREEN_WRITE, lanes);
    else
        touch(thread, object, is_local, SCL_SCREEN_ATOMIC, lanes);
}

APART void touch_in_local(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride, uint32_t id,
                          uint64_t mask)
{
    touch_by_kind(worker, true, access, (struct lanes){access >> SCL_SCREEN_BYTES_SHIFT, first, stride, mask, id});
}

APART void touch_in_global(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride, uint32_t id,
                           uint64_t mask)
{
    touch_by_kind(worker, false, access, (struct lanes){access >> SCL_SCREEN_BYTES_SHIFT, first, stride, mask, id});
}

APART void read_each(const struct scl_screen_thread *thread, const struct scl_screened_object *object, uint64_t bytes,
                     uint64_t first, int64_t stride, uint64_t mask)
{
    for (; mask; mask &= mask - 1) {
        uint64_t offset =
            offset_of(thread, (struct lanes){.first = first, .stride = stride}, (uint32_t)__builtin_ctzll(mask));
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
void scl_host_screen_touch(struct scl_worker *worker, uint64_t access, uint64_t first, int64_t stride,
                           uint64_t first_id, uint64_t mask)
{
    const struct scl_screen_thread *thread = (struct scl_screen_thread *)worker->screen;
    const struct scl_screened_object *object = &thread->objects[(uint32_t)access >> SCL_SCREEN_OBJECT_SHIFT];
    const struct lanes lanes = {access >> SCL_SCREEN_BYTES_SHIFT, first, stride, .mask = mask};
    if (!mask || !lanes.bytes)
        return;
    if (object->is_local)
        touch_in_local(worker, access, first, stride, SCL_STAMP_OF_FIRST_ITEM + (uint32_t)first_id, mask);
    else if (object->writers || (access & OPERATION_MASK) != SCL_SCREEN_READ)
        touch_in_global(worker, access, first, stride, SCL_STAMP_OF_FIRST_ITEM + (uint32_t)first_id, mask);
    else if (stride == 0)
        read_span(object, first, lanes.bytes);
    else if (count_run(lanes))
        read_span(object, first + (uint64_t)__builtin_ctzll(mask) * lanes.bytes, count_run(lanes) * lanes.bytes);
    else
        read_each(thread, object, lanes.bytes, first, stride, mask);
}
