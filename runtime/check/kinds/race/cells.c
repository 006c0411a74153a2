/* Finds accesses that conflict and that nothing orders.
 *
 * Each granule of memory has a cell with the *stamps* of its last writer and of two other accesses since. A stamp says
 * who made an access, where in the source, and when by the clock of that group.
 */
#include "runtime/check/kinds/race/race.h"

enum { WRITES = 1, IS_ATOMIC = 2, IS_NARROW = 4, IS_ASYNCHRONOUS = 8 };

struct access {
    struct scl_item_state *item;
    const struct scl_race_thread *group;
    const struct scl_race_item *own;
    enum scl_memory_space space; /* Whose fence flag orders it. */
    uint64_t stamp;
    const struct scl_access *event;
};

static uint64_t item_of(const struct access *access, uint64_t stamp)
{
    return stamp >> access->group->layout.item_shift;
}

static uint64_t site_of(const struct access *access, uint64_t stamp)
{
    return (stamp & ((UINT64_C(1) << access->group->layout.time_shift) - 1)) >> SCL_STAMP_FLAG_BITS;
}

static uint32_t time_of(const struct access *access, uint64_t stamp)
{
    return (uint32_t)(stamp >> access->group->layout.time_shift) & access->group->layout.last_time;
}

static bool is_from_group(const struct access *access, uint64_t stamp)
{
    return (stamp ^ access->stamp) < access->group->layout.group_step;
}

static bool is_copy_done(const struct access *access, uint32_t time)
{
    for (unsigned i = 0; i < access->group->copy_count; i++)
        if (access->group->copies[i].time == time)
            return time == access->own->copy_time;
    return true;
}

/* A copy is not the work-item's that does a share of it. */
__attribute__((always_inline)) static inline bool is_ordered_in_group(const struct access *access, uint64_t earlier)
{
    const struct scl_race_item *own = access->own;
    uint32_t time = time_of(access, earlier);
    if (time < access->group->barrier_time[access->space])
        return true;
    uint64_t difference = item_of(access, earlier ^ access->stamp);
    if (own->copy_time || difference == 0)
        return !own->copy_time;
    const struct scl_kernel_info *info = access->item->thread->launch->given.info;
    return difference < info->sub_group_size &&
           (time < own->sub_group_time[access->space] || info->mode.variant_flags & SCL_VARIANT_IN_STEP);
}

/* Whether the earlier access happens before this one. */
__attribute__((always_inline)) static inline bool is_ordered(const struct access *access, uint64_t earlier)
{
    if (!earlier)
        return true;
    if (!is_from_group(access, earlier)) {
        /* In local memory it was left by the group before. */
        if (access->space == SCL_IN_LOCAL)
            return true;
    } else if (earlier & IS_ASYNCHRONOUS) {
        return is_copy_done(access, time_of(access, earlier));
    } else if (is_ordered_in_group(access, earlier)) {
        return true;
    }
    return (access->own->known.device | access->own->known.group) &&
           scl_ordering_is_published(access->item, item_of(access, earlier), time_of(access, earlier));
}

static bool conflicts(const struct access *access, uint64_t earlier)
{
    if (!((earlier | access->stamp) & WRITES))
        return false;
    return !(earlier & access->stamp & IS_ATOMIC) ||
           ((earlier | access->stamp) & IS_NARROW && !is_from_group(access, earlier));
}

static const char *noun_of(uint64_t stamp)
{
    if (stamp & IS_ASYNCHRONOUS)
        return stamp & WRITES ? "an asynchronous copy's write" : "an asynchronous copy's read";
    return stamp & IS_ATOMIC ? "an atomic operation" : stamp & WRITES ? "a write" : "a read";
}

static const char *reason_for(const struct access *access, uint64_t stamp, uint64_t earlier)
{
    if (earlier & stamp & IS_ATOMIC)
        return " in another work-group, which is outside the scope";
    if (!is_from_group(access, earlier))
        return " in another work-group";
    if (earlier & IS_ASYNCHRONOUS)
        return " that has not been waited for";
    uint32_t time = time_of(access, earlier);
    const uint32_t *passed = access->group->barrier_time;
    if (time >= passed[SCL_IN_LOCAL] && time >= passed[SCL_IN_GLOBAL] && time >= passed[SCL_IN_IMAGE])
        return "";
    return access->space == SCL_IN_LOCAL   ? ", as no barrier between them has CLK_LOCAL_MEM_FENCE"
           : access->space == SCL_IN_IMAGE ? ", as no barrier between them has CLK_IMAGE_MEM_FENCE"
                                           : ", as no barrier between them has CLK_GLOBAL_MEM_FENCE";
}

static struct scl_hit describe(const struct access *access, uint64_t stamp, uint64_t earlier)
{
    uint64_t site = site_of(access, stamp), other = site_of(access, earlier);
    struct scl_access event = *access->event;
    event.site = site;
    struct scl_hit hit = scl_hit_in_object(SCL_BUG_RACE, &event);
    /* One missing barrier sets one write against any number of reads. */
    bool blames_earlier = (earlier ^ stamp) & WRITES ? earlier & WRITES : other < site;
    hit.cause = blames_earlier ? other : site;
    hit.has_aliases = hit.leaves_unset = true;
    hit.note = "the other access";
    hit.other_site = other;
    hit.other_item = item_of(access, earlier);
    return hit;
}

__attribute__((noinline)) static void report(const struct access *access, uint64_t earlier)
{
    struct scl_hit hit = describe(access, access->stamp, earlier);
    scl_findings_add(access->item, &hit, "%s of %s races with %s%s",
                     noun_of(access->stamp) + (access->stamp & (IS_ATOMIC | IS_ASYNCHRONOUS) ? 3 : 2),
                     scl_report_title(access->event->object).text, noun_of(earlier),
                     reason_for(access, access->stamp, earlier));
}

/* The report is of the two stores, as if the later work-item had found it. */
__attribute__((noinline)) static void report_rivals(const struct access *access, uint64_t writer, uint64_t rival)
{
    struct scl_hit hit = describe(access, writer, rival);
    const struct scl_check_place *place = scl_launch_state_place(access->item->thread->launch, access->event->site);
    struct scl_item_state author = *access->item;
    author.id = item_of(access, writer);
    scl_findings_add(&author, &hit, "write of %s races with a write of the same value, which line %lu reads",
                     scl_report_title(access->event->object).text, place->line);
    access->item->shared.should_stop = author.shared.should_stop;
}

static uint64_t load(_Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static void store(_Atomic uint64_t *word, uint64_t value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

static bool is_plain_write(uint64_t stamp)
{
    return (stamp & (WRITES | IS_ATOMIC)) == WRITES;
}

static inline void check_write(const struct access *access, struct scl_cell *cell, uint64_t value)
{
    uint64_t writer = load(&cell->writer), rival = 0;
    if (!is_ordered(access, writer)) {
        if (load(&cell->value) == value && !((writer | access->stamp) & IS_ASYNCHRONOUS))
            rival = writer;
        else
            report(access, writer);
    }
    for (int i = 0; i < 2; i++) {
        uint64_t sharer = load(&cell->sharers[i]);
        if (is_ordered(access, sharer))
            continue;
        if (is_plain_write(sharer) && load(&cell->value) == value)
            rival = rival ? rival : sharer;
        else
            report(access, sharer);
    }
    store(&cell->value, value);
    store(&cell->writer, access->stamp);
    store(&cell->sharers[0], rival);
    store(&cell->sharers[1], 0);
}

/* An access stands for an ordered one before it, if it conflicts with all that the other does. Failing that, two from
 * different groups leave the least unseen. */
static inline void check_shared(const struct access *access, struct scl_cell *cell)
{
    uint64_t writer = load(&cell->writer), sharers[] = {load(&cell->sharers[0]), load(&cell->sharers[1])};
    bool follows_writer = is_ordered(access, writer);
    if (!follows_writer)
        report(access, writer);
    int free_slot = -1;
    for (int i = 2; i-- > 0;) {
        uint64_t sharer = sharers[i];
        bool is_stale = access->space == SCL_IN_LOCAL && !is_from_group(access, sharer);
        bool is_empty = !sharer || is_stale;
        if (!is_empty && is_plain_write(sharer) && follows_writer) {
            report_rivals(access, writer, sharer);
        } else if (is_empty || is_ordered(access, sharer)) {
            free_slot = i;
        } else if (conflicts(access, sharer) && !is_plain_write(sharer)) {
            report(access, sharer);
        }
    }
    if (free_slot < 0 &&
        (!is_from_group(access, sharers[0]) && (sharers[0] ^ sharers[1]) < access->group->layout.group_step))
        free_slot = 1;
    if (free_slot < 0 && (access->stamp ^ sharers[0]) & (WRITES | IS_ATOMIC) &&
        (access->stamp ^ sharers[1]) & (WRITES | IS_ATOMIC))
        free_slot = 1;
    if (free_slot >= 0 && sharers[free_slot] != access->stamp)
        store(&cell->sharers[free_slot], access->stamp);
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
    const struct scl_race_thread *group = scl_race_thread(item->thread);
    struct scl_race_item *own = scl_race_item(item);
    const struct scl_cells *cells = event->object->states[SCL_BUG_RACE];
    uint64_t flags = event->flags, bytes = event->bytes, granule_bytes = UINT64_C(1) << cells->granule_shift;
    if ((event->address | bytes) & (granule_bytes - 1) || group->now > group->layout.last_time)
        return;
    uint64_t stamp = item->id << group->layout.item_shift | event->site << SCL_STAMP_FLAG_BITS |
                     (flags & SCL_SITE_WRITES ? WRITES : 0);
    stamp |= own->copy_time ? (uint64_t)own->copy_time << group->layout.time_shift | IS_ASYNCHRONOUS
                            : (uint64_t)group->now << group->layout.time_shift;
    if (flags & SCL_SITE_ATOMIC)
        stamp |= IS_ATOMIC | (scl_race_reaches_device(event->scope) ? 0 : IS_NARROW);
    else
        own->has_new_accesses = true;

    enum scl_memory_space space = event->object->space;
    struct access access = {item, group, own, space == SCL_IN_CONSTANT ? SCL_IN_GLOBAL : space, stamp, event};
    struct scl_cell *cell = cells->first + ((event->address - cells->start) >> cells->granule_shift);
    const char *is_accessed = flags & SCL_SITE_COPIES ? NULL : item->thread->sites[event->site].is_data;
    for (uint64_t offset = 0; offset < bytes; offset += granule_bytes, cell++)
        if (is_accessed && !is_accessed[offset])
            continue;
        else if (is_plain_write(stamp))
            check_write(&access, cell, digest_written(event, offset, granule_bytes));
        else
            check_shared(&access, cell);
}
