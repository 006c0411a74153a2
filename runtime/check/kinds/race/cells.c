/* Finds accesses that conflict and that nothing orders.
 *
 * Each granule of memory has a cell with the *stamps* of its last plain writer, and of two accesses since of each other
 * sort. A stamp says who made an access, where in the source, and when by the clock of that group.
 */
#include "runtime/check/kinds/race/race.h"

#include <sys/mman.h>
#include <sys/param.h>

/* Marks a reader that came before the writer. Only a rival of the writer can still race with it. */
#define PRECEDES_WRITER (UINT64_C(1) << 63)

static bool is_copy_done(const struct scl_stamped_access *access, uint32_t time)
{
    const struct scl_pending_copy *copies = access->group->copies;
    for (size_t first = 0, end = access->group->copy_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (copies[middle].time == time)
            return time == access->own->copy_time;
        if (copies[middle].time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return true;
}

/* A copy is not the work-item's that does a share of it. */
__attribute__((always_inline)) static inline bool is_ordered_in_group(const struct scl_stamped_access *access,
                                                                      uint64_t earlier)
{
    const struct scl_race_item *own = access->own;
    uint32_t time = scl_stamp_time(access, earlier);
    if (time < access->group->barrier_time[access->space])
        return true;
    uint64_t difference = scl_stamp_item(access, earlier ^ access->stamp);
    if (own->copy_time || difference == 0)
        return !own->copy_time;
    const struct scl_kernel_info *info = access->item->thread->launch->given.info;
    return difference < info->sub_group_size &&
           (time < own->sub_group_time[access->space] || info->mode.variant_flags & SCL_VARIANT_IN_STEP);
}

/* In local memory, a stamp may have been left by the group before. */
static inline bool is_absent(const struct scl_stamped_access *access, uint64_t stamp)
{
    return !stamp || (access->space == SCL_IN_LOCAL && !scl_stamp_is_from_group(access, stamp));
}

/* Whether the earlier access happens before this one. */
__attribute__((always_inline)) static inline bool is_ordered(const struct scl_stamped_access *access, uint64_t earlier)
{
    if (is_absent(access, earlier))
        return true;
    if (scl_stamp_is_from_group(access, earlier)) {
        if (earlier & SCL_STAMP_IS_ASYNCHRONOUS)
            return is_copy_done(access, scl_stamp_time(access, earlier));
        if (is_ordered_in_group(access, earlier))
            return true;
    }
    return access->own->ordering && scl_ordering_is_published(access, earlier);
}

static uint64_t load(_Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

/* A page that is only read takes no memory. */
static void clear(_Atomic uint64_t *word)
{
    if (load(word))
        store(word, 0);
}

/* Returns NULL if the memory has none. */
static inline struct scl_rare_cell *find_rare(const struct scl_stamped_access *access, const struct scl_cell *cell)
{
    struct scl_cells *cells = access->event->object->states[SCL_BUG_RACE];
    struct scl_rare_cell *first = atomic_load_explicit(&cells->first_rare, memory_order_acquire);
    return first ? first + (cell - cells->first) : NULL;
}

/* Returns NULL without memory. */
static struct scl_rare_cell *make_rare(const struct scl_stamped_access *access, const struct scl_cell *cell)
{
    struct scl_cells *cells = access->event->object->states[SCL_BUG_RACE];
    size_t bytes = cells->count * sizeof(struct scl_rare_cell);
    struct scl_rare_cell *none = NULL, *first = cells->first_rare;
    if (!first) {
        first = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (first != MAP_FAILED && !atomic_compare_exchange_strong(&cells->first_rare, &none, first))
            munmap(first, bytes);
    }
    return find_rare(access, cell);
}

void scl_cells_unmap_rare(const struct scl_cells *cells)
{
    if (cells->first_rare)
        munmap(cells->first_rare, cells->count * sizeof(struct scl_rare_cell));
}

static inline void expect_order(const struct scl_stamped_access *access, uint64_t earlier)
{
    if (!is_ordered(access, earlier))
        scl_verdict_race(access, earlier);
}

/* An access stands for one that is ordered before it, unless that one's scope is narrower. Failing that, the two that
 * differ most leave the least unseen. */
__attribute__((always_inline)) static inline void remember(const struct scl_stamped_access *access,
                                                           _Atomic uint64_t slots[2])
{
    uint64_t stamp = access->stamp, reach = stamp & SCL_STAMP_REACH, kept[] = {load(&slots[0]), load(&slots[1])};
    for (int i = 0; i < 2; i++) {
        if (kept[i] == stamp)
            return;
        if (kept[i] & PRECEDES_WRITER || is_absent(access, kept[i]) ||
            ((kept[i] & SCL_STAMP_REACH) >= reach && is_ordered(access, kept[i]))) {
            store(&slots[i], stamp);
            return;
        }
    }
    if (reach < MIN(kept[0] & SCL_STAMP_REACH, kept[1] & SCL_STAMP_REACH) ||
        stamp & ~(kept[0] | kept[1]) & SCL_STAMP_IS_ASYNCHRONOUS ||
        (scl_stamp_distance(access, stamp, kept[0]) > scl_stamp_distance(access, kept[0], kept[1]) &&
         reach <= (kept[1] & SCL_STAMP_REACH)))
        store(&slots[1], stamp);
}

static inline struct scl_recent_write *last_write(const struct scl_stamped_access *access, const struct scl_cell *cell)
{
    return &access->group->last_writes[(uintptr_t)cell / sizeof *cell % SCL_RACE_RECENT_WRITES];
}

/* That of the stamp's work-item. */
static struct scl_recent_write *replaced_write(const struct scl_stamped_access *access, const struct scl_cell *cell,
                                               uint64_t stamp)
{
    uint64_t hash = (uintptr_t)cell / sizeof *cell * 67 + scl_stamp_item(access, stamp);
    return &access->group->replaced_writes[hash % SCL_RACE_RECENT_WRITES];
}

/* Whether a read follows a write of the value that the cell's writer stores, so that it finds that value either way. */
static bool follows_same_value(const struct scl_stamped_access *access, struct scl_cell *cell, uint64_t writer)
{
    struct scl_rare_cell *rare = find_rare(access, cell);
    uint64_t rival = rare ? load(&rare->rival) : 0;
    if (!is_absent(access, rival) && is_ordered(access, rival))
        return true;
    /* Two threads that write at the same moment do not see each other as rivals. */
    if (is_absent(access, rival) && scl_stamp_is_from_group(access, writer))
        return false;
    const struct scl_recent_write *writes[] = {last_write(access, cell), replaced_write(access, cell, access->stamp)};
    for (size_t i = 0; i < SCL_COUNT(writes); i++)
        if (writes[i]->cell == cell && writes[i]->value == load(&cell->value) &&
            scl_stamp_is_from_group(access, writes[i]->stamp) && is_ordered(access, writes[i]->stamp))
            return true;
    return false;
}

__attribute__((noinline)) static void judge_late_read(const struct scl_stamped_access *access, struct scl_cell *cell,
                                                      uint64_t writer)
{
    (follows_same_value(access, cell, writer) ? scl_verdict_same_value : scl_verdict_race)(access, writer);
}

/* The part of a write that meets more than reads which it follows. Returns whether it is a rival of a write before. */
__attribute__((noinline)) static bool check_write_closely(const struct scl_stamped_access *access,
                                                          struct scl_cell *cell, uint64_t value)
{
    struct scl_rare_cell *rare = find_rare(access, cell);
    const uint64_t writers[] = {load(&cell->writer), rare ? load(&rare->rival) : 0};
    uint64_t rival = 0;
    for (size_t i = 0; i < SCL_COUNT(writers); i++) {
        if (is_ordered(access, writers[i]))
            continue;
        if (load(&cell->value) != value || (writers[i] | access->stamp) & SCL_STAMP_IS_ASYNCHRONOUS)
            scl_verdict_race(access, writers[i]);
        else if (!rival || scl_stamp_is_from_group(access, rival))
            rival = writers[i];
    }
    for (int i = 0; rare && i < 2; i++) {
        expect_order(access, load(&rare->updates[i]));
        expect_order(access, load(&rare->loads[i]));
        clear(&rare->updates[i]);
        clear(&rare->loads[i]);
    }
    if (!rival) {
        if (rare)
            clear(&rare->rival);
        return false;
    }
    scl_verdict_same_value(access, rival);
    const struct scl_recent_write *last = last_write(access, cell);
    if (last->cell == cell)
        *replaced_write(access, cell, last->stamp) = *last;
    rare = make_rare(access, cell);
    if (rare)
        store(&rare->rival, rival);
    return true;
}

static inline void check_write(const struct scl_stamped_access *access, struct scl_cell *cell, uint64_t value)
{
    bool is_rival = (!is_ordered(access, load(&cell->writer)) || find_rare(access, cell)) &&
                    check_write_closely(access, cell, value);
    uint64_t last_reader = 0;
    for (int i = 2; i-- > 0;) {
        uint64_t reader = load(&cell->readers[i]);
        /* A rival leaves the value that the reads since the writer have found. */
        if (is_rival == !!(reader & PRECEDES_WRITER))
            expect_order(access, reader & ~PRECEDES_WRITER);
        last_reader = reader ? reader | PRECEDES_WRITER : last_reader;
    }
    store(&cell->value, value);
    store(&cell->writer, access->stamp);
    if (!is_rival) {
        store(&cell->readers[0], 0);
        store(&cell->readers[1], last_reader);
    }
    *last_write(access, cell) = (struct scl_recent_write){cell, access->stamp, value};
}

static bool is_own_unfenced_texel(const struct scl_stamped_access *access, uint64_t writer)
{
    uint32_t fenced = MAX(access->group->barrier_time[SCL_IN_IMAGE], access->own->sub_group_time[SCL_IN_IMAGE]);
    return writer && scl_stamp_item(access, writer) == access->item->id &&
           scl_stamp_time(access, writer) >= MAX(fenced, access->own->image_time);
}

static inline void check_read(const struct scl_stamped_access *access, struct scl_cell *cell)
{
    uint64_t writer = load(&cell->writer);
    if (!is_ordered(access, writer))
        judge_late_read(access, cell, writer);
    else if (access->space == SCL_IN_IMAGE && is_own_unfenced_texel(access, writer))
        scl_verdict_own_texel(access, writer);
    struct scl_rare_cell *rare = find_rare(access, cell);
    for (int i = 0; rare && i < 2; i++)
        expect_order(access, load(&rare->updates[i]));
    remember(access, cell->readers);
}

/* One of the two writes, and each is atomic or the seed of a compare-and-swap loop. */
static void compare_atomics(const struct scl_stamped_access *access, uint64_t earlier)
{
    uint64_t reach = MIN(access->stamp & SCL_STAMP_REACH, earlier & SCL_STAMP_REACH);
    if (reach < scl_stamp_distance(access, access->stamp, earlier) && !is_ordered(access, earlier))
        (reach == SCL_REACH_NONE ? scl_verdict_seed : scl_verdict_race)(access, earlier);
}

/* In lockstep, lanes that wait for the same thing leave their loop together, and so before either updates the object.
 */
static bool came_after_same_wait(const struct scl_stamped_access *access, uint64_t update)
{
    const struct scl_item_state *other = access->item + (int64_t)(scl_stamp_item(access, update) - access->item->id);
    return scl_race_item(other)->wait_before_update == access->event->site + 1;
}

/* Whether this run had to wait is chance. Whoever holds a lock is running, so groups may well share one. */
static void check_wait(const struct scl_stamped_access *access, uint64_t update)
{
    if (is_absent(access, update))
        return;
    enum scl_reach distance = scl_stamp_distance(access, access->stamp, update);
    if (distance == SCL_REACH_DEVICE ? access->event->flags & SCL_SITE_AWAITS
                                     : distance == SCL_REACH_SUB_GROUP && !is_ordered_in_group(access, update) &&
                                           !came_after_same_wait(access, update))
        scl_verdict_wait(access, update);
}

static void check_atomic(const struct scl_stamped_access *access, struct scl_cell *cell)
{
    struct scl_rare_cell *rare = make_rare(access, cell);
    uint64_t writer = load(&cell->writer);
    bool writes = access->stamp & SCL_STAMP_WRITES;
    if (writes)
        expect_order(access, writer);
    else if (!is_ordered(access, writer))
        judge_late_read(access, cell, writer);
    if (!rare)
        return;
    if (writes)
        expect_order(access, load(&rare->rival));
    for (int i = 0; i < 2; i++) {
        uint64_t reader = load(&cell->readers[i]), update = load(&rare->updates[i]);
        compare_atomics(access, update);
        if (access->event->flags & (SCL_SITE_SPINS | SCL_SITE_AWAITS))
            check_wait(access, update);
        if (writes)
            compare_atomics(access, load(&rare->loads[i]));
        if (writes && !(reader & PRECEDES_WRITER))
            expect_order(access, reader);
    }
    remember(access, writes && !(access->event->flags & SCL_SITE_AWAITS) ? rare->updates : rare->loads);
}

/* Up to a word's worth of bytes are their own digest. `count` is a power of two. */
static inline uint64_t digest(const char *bytes, uint64_t count)
{
    uint64_t sum = 0, word;
    uint32_t half;
    uint16_t quarter;
    if (count == sizeof half)
        return *(uint32_t *)memcpy(&half, bytes, sizeof half);
    if (count == sizeof quarter)
        return *(uint16_t *)memcpy(&quarter, bytes, sizeof quarter);
    if (count == 1)
        return (unsigned char)*bytes;
    for (uint64_t i = 0; i < count; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        sum = (sum ^ sum >> 32) * UINT64_C(0x9e3779b97f4a7c15) + word;
    }
    return sum;
}

/* For one granule of a copy or a fill. A copy's padding and unset bits count as zeros. */
__attribute__((noinline)) static uint64_t digest_copied(const struct scl_access *write, uint64_t offset, uint64_t count)
{
    const char *is_data = write->item->thread->sites[write->site].is_data;
    char bytes[SCL_MAX_ALIGNMENT];
    memset(bytes, write->data ? 0 : (int)write->value, count);
    for (uint64_t i = offset; write->data && i < offset + count; i++)
        if (!is_data || is_data[i])
            bytes[i - offset] = (char)(write->data[i] & ~(write->data_shadow ? write->data_shadow[i] : 0));
    return digest(bytes, count);
}

static inline uint64_t digest_written(const struct scl_access *write, uint64_t offset, uint64_t count)
{
    if (write->flags & SCL_SITE_HAS_DATA)
        return digest(write->data + offset, count);
    return write->flags & SCL_SITE_COPIES ? digest_copied(write, offset, count) : write->value + offset;
}

void scl_cells_observe(const struct scl_access *event)
{
    struct scl_item_state *item = event->item;
    struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_race_item *own = scl_race_item(item);
    const struct scl_cells *cells = event->object->states[SCL_BUG_RACE];
    uint64_t flags = event->flags, bytes = event->bytes, granule_bytes = UINT64_C(1) << cells->granule_shift;
    if ((event->address | bytes) & (granule_bytes - 1) || group->now > group->layout.last_time)
        return;
    if (flags & SCL_SITE_MAY_FAIL) {
        group->swap = *event;
        return;
    }
    uint64_t stamp = item->id << group->layout.item_shift | event->site << SCL_STAMP_FLAG_BITS |
                     (flags & SCL_SITE_WRITES ? SCL_STAMP_WRITES : 0);
    stamp |= own->copy_time ? (uint64_t)own->copy_time << group->layout.time_shift | SCL_STAMP_IS_ASYNCHRONOUS
                            : (uint64_t)group->now << group->layout.time_shift;
    if (flags & SCL_SITE_ATOMIC)
        stamp |= scl_race_reach(event->scope);
    else
        own->has_new_accesses = true;
    if (flags & SCL_SITE_AWAITS_ALIKE)
        own->wait = (uint32_t)event->site + 1;
    else if (flags & SCL_SITE_ATOMIC && flags & SCL_SITE_WRITES)
        own->wait_before_update = own->wait;

    enum scl_memory_space space = event->object->space == SCL_IN_CONSTANT ? SCL_IN_GLOBAL : event->object->space;
    const struct scl_stamped_access access = {item, group, own, space, stamp, event};
    struct scl_cell *cell = cells->first + ((event->address - cells->start) >> cells->granule_shift);
    const char *is_accessed = flags & SCL_SITE_COPIES ? NULL : item->thread->sites[event->site].is_data;
    for (uint64_t offset = 0; offset < bytes; offset += granule_bytes, cell++)
        if (is_accessed && !is_accessed[offset])
            continue;
        else if (flags & (SCL_SITE_ATOMIC | SCL_SITE_SEEDS))
            check_atomic(&access, cell);
        else if (flags & SCL_SITE_WRITES)
            check_write(&access, cell, digest_written(event, offset, granule_bytes));
        else
            check_read(&access, cell);
}
