/* Keeps the slabs of each class of size. */
#include "runtime/storage/slab.h"

#include "abi/kernel.h"
#include "runtime/base/list.h"
#include "runtime/process/sanitizers.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* A range that was rounded up to whole groups overruns by up to a group's elements. Slack costs a page for each
     * object, though, so an application with very many gets less for the rest. */
    WIDE_SLACK_BYTES = 16 << 10,
    WIDE_SLACK_COUNT = 2048,
    LEAST_SLACK_BYTES = 256,

    CLASSES_PER_DOUBLING = 4,
    CLASS_COUNT = 23 * CLASSES_PER_DOUBLING,
    GUARD_BYTES = 64 << 10, /* A multiple of every page size. */
    /* A class's slabs double in size, since a process may have only so many mappings. */
    FIRST_SLAB_BYTES = 256 << 10,
    MOST_DOUBLINGS = 6,
    LEAST_SLOTS = 4,
    /* Huge pages are cleared eight times as fast, but would make the slack around smaller slots resident. */
    HUGE_SLOT_BYTES = 512 << 10,
    KEPT_BYTES = 32 << 20,      /* Of empty slabs. New pages cost more than the kernels that fill them. */
    KEPT_SLOT_BYTES = 32 << 20, /* Likewise of free slots. The pages of any more go back to the system. */
};

/* In an entry of `freed`: the slot counts in `free_slot_bytes`. */
#define IS_KEPT (UINT32_C(1) << 31)

struct size_class {
    struct scl_list open; /* The slabs that have a free slot. */
    unsigned slab_count;
};

struct scl_slab {
    struct size_class *size_class;
    struct scl_link in_open, in_empty;
    char *start; /* The first slot follows after WIDE_SLACK_BYTES. */
    size_t bytes, slot_bytes;
    uint32_t slot_count;
    uint32_t used_count;  /* The slots from here on have never been touched. */
    uint32_t freed_count; /* In `freed`. */
    uint32_t freed[];
};

static struct {
    pthread_mutex_t lock;                      /* Guards the rest, and every slab. */
    struct size_class classes[2][CLASS_COUNT]; /* By `is_shared`. */
    struct scl_list empty;                     /* Longest empty first. */
    size_t empty_bytes, free_slot_bytes, object_count;
} slabs = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool keeps_apart;

void scl_slab_keep_apart(void)
{
    keeps_apart = true;
}

bool scl_slab_are_apart(void)
{
    return keeps_apart && 2 * getpagesize() <= WIDE_SLACK_BYTES;
}

static void lock_slabs(void)
{
    pthread_mutex_lock(&slabs.lock);
}

static void unlock_slabs(void)
{
    pthread_mutex_unlock(&slabs.lock);
}

const struct scl_fork_handlers scl_slab_fork_handlers = {lock_slabs, unlock_slabs, unlock_slabs};

/* Slots are an odd multiple of the alignment, or the same index of several buffers would meet in one set of a cache. */
static struct size_class *classify(size_t bytes, bool is_shared, size_t *slot_bytes)
{
    int power = 63 - __builtin_clzll(bytes - 1);
    size_t step = ((size_t)1 << power) / CLASSES_PER_DOUBLING, steps = howmany(bytes, step);
    *slot_bytes = roundup(steps * step, SCL_MAX_ALIGNMENT) | SCL_MAX_ALIGNMENT;
    return &slabs.classes[is_shared][(size_t)(power - 1) * CLASSES_PER_DOUBLING + steps - 1];
}

static bool is_empty(const struct scl_slab *slab)
{
    return slab->freed_count == slab->used_count;
}

static bool is_full(const struct scl_slab *slab)
{
    return slab->freed_count == 0 && slab->used_count == slab->slot_count;
}

static char *map_between_guards(size_t bytes)
{
    char *mapping = mmap(NULL, bytes + 2 * (size_t)GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    if (mprotect(mapping + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) == 0)
        return mapping + GUARD_BYTES;
    munmap(mapping, bytes + 2 * (size_t)GUARD_BYTES);
    return NULL;
}

static struct scl_slab *create_slab(struct size_class *size_class, size_t slot_bytes)
{
    size_t wanted_bytes = (size_t)FIRST_SLAB_BYTES << MIN(size_class->slab_count, MOST_DOUBLINGS);
    size_t slot_count = MAX(wanted_bytes / slot_bytes, LEAST_SLOTS);
    size_t bytes = roundup(WIDE_SLACK_BYTES + slot_count * slot_bytes + WIDE_SLACK_BYTES, GUARD_BYTES);
    struct scl_slab *slab = malloc(sizeof *slab + slot_count * sizeof *slab->freed);
    char *start = slab ? map_between_guards(bytes) : NULL;
    if (!start) {
        free(slab);
        return NULL;
    }
    madvise(start, bytes, slot_bytes >= HUGE_SLOT_BYTES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    scl_sanitizers_forbid(start, bytes);
    *slab = (struct scl_slab){size_class, .start = start, .bytes = bytes, .slot_bytes = slot_bytes,
                              .slot_count = (uint32_t)slot_count};
    size_class->slab_count++;
    scl_list_append(&size_class->open, &slab->in_open);
    return slab;
}

static void leave_empty(struct scl_slab *slab)
{
    scl_list_remove(&slabs.empty, &slab->in_empty);
    slabs.empty_bytes -= slab->used_count * slab->slot_bytes;
}

static uint32_t take_freed(struct scl_slab *slab)
{
    uint32_t entry = slab->freed[--slab->freed_count];
    slabs.free_slot_bytes -= entry & IS_KEPT ? slab->slot_bytes : 0;
    return entry & ~IS_KEPT;
}

static void add_freed(struct scl_slab *slab, char *slot)
{
    uint32_t entry = (uint32_t)((size_t)(slot - slab->start - WIDE_SLACK_BYTES) / slab->slot_bytes);
    uintptr_t page = (uintptr_t)getpagesize(), first = roundup((uintptr_t)slot, page);
    uintptr_t end = ((uintptr_t)slot + slab->slot_bytes) / page * page;
    if (slabs.free_slot_bytes + slab->slot_bytes <= KEPT_SLOT_BYTES) {
        slabs.free_slot_bytes += slab->slot_bytes;
        entry |= IS_KEPT;
    } else if (first < end) {
        /* Or the system would join its neighbours' pages into huge ones again, and fill the gap. */
        if (slab->slot_bytes >= HUGE_SLOT_BYTES)
            madvise(slab->start, slab->bytes, MADV_NOHUGEPAGE);
        madvise(slot + (first - (uintptr_t)slot), end - first, MADV_DONTNEED);
    }
    slab->freed[slab->freed_count++] = entry;
}

static void trim_to(size_t bytes)
{
    for (struct scl_link *link = slabs.empty.first, *next; link && slabs.empty_bytes > bytes; link = next) {
        struct scl_slab *slab = SCL_ELEMENT(link, struct scl_slab, in_empty);
        next = link->next;
        leave_empty(slab);
        scl_list_remove(&slab->size_class->open, &slab->in_open);
        slab->size_class->slab_count--;
        while (slab->freed_count)
            take_freed(slab);
        munmap(slab->start - GUARD_BYTES, slab->bytes + 2 * (size_t)GUARD_BYTES);
        free(slab);
    }
}

static struct scl_slab *find_room(size_t bytes, bool is_shared)
{
    size_t slot_bytes, slack_bytes = keeps_apart || slabs.object_count < WIDE_SLACK_COUNT
                                         ? WIDE_SLACK_BYTES
                                         : MIN(LEAST_SLACK_BYTES + bytes / 4, WIDE_SLACK_BYTES);
    struct size_class *size_class = classify(bytes + slack_bytes, is_shared, &slot_bytes);
    if (!size_class->open.last)
        return create_slab(size_class, slot_bytes);
    struct scl_slab *slab = SCL_ELEMENT(size_class->open.last, struct scl_slab, in_open);
    if (is_empty(slab))
        leave_empty(slab);
    return slab;
}

char *scl_slab_allocate(size_t bytes, bool is_shared, struct scl_slab **slab_out)
{
    char *slot = NULL;
    lock_slabs();
    struct scl_slab *slab = *slab_out = find_room(bytes, is_shared);
    if (slab) {
        uint32_t index = slab->freed_count ? take_freed(slab) : slab->used_count++;
        slot = slab->start + WIDE_SLACK_BYTES + index * slab->slot_bytes;
        if (is_full(slab))
            scl_list_remove(&slab->size_class->open, &slab->in_open);
        slabs.object_count++;
        scl_sanitizers_reuse(slot, roundup(bytes, SCL_MAX_ALIGNMENT));
    }
    unlock_slabs();
    return slot;
}

void scl_slab_free(struct scl_slab *slab, char *slot)
{
    scl_sanitizers_forbid(slot, slab->slot_bytes);
    lock_slabs();
    if (is_full(slab))
        scl_list_append(&slab->size_class->open, &slab->in_open);
    add_freed(slab, slot);
    slabs.object_count--;
    if (is_empty(slab)) {
        scl_list_append(&slabs.empty, &slab->in_empty);
        slabs.empty_bytes += slab->used_count * slab->slot_bytes;
        trim_to(KEPT_BYTES);
    }
    unlock_slabs();
}

void scl_slab_trim(void)
{
    lock_slabs();
    trim_to(0);
    unlock_slabs();
}
