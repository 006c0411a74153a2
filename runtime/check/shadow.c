/* Keeps the shadows of memory objects and of shared allocations. */
#include "runtime/check/shadow.h"

#include "runtime/check/checker.h"
#include "runtime/check/poison.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    /* Poison makes every page resident, so anything larger counts as written. */
    MOST_POISON_BYTES = 64 << 20,
    /* Each command searches the shared memory that it uses, until so much has been searched. */
    SEARCH_BUDGET_BYTES = 128 << 20,
    MOST_OBJECTORS = 64,
};

struct record {
    struct scl_link link;
    struct scl_mapping mapping;
    bool has_poison;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct scl_list shadows; /* Of memory objects. */

static void reset(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    shadows = (struct scl_list){0};
}

const struct scl_fork_handlers scl_shadow_fork_handlers = {.in_child = reset};

static bool may_poison(size_t bytes)
{
    return bytes <= MOST_POISON_BYTES && scl_checker_looks_for(SCL_BUG_UNINITIALIZED);
}

bool scl_shadow_init(struct scl_shadow *shadow, bool is_written)
{
    shadow->bits =
        mmap(NULL, shadow->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shadow->bits == MAP_FAILED)
        return false;
    shadow->state = is_written || (shadow->is_shared && !may_poison(shadow->bytes)) ? SCL_ALL_SET : SCL_ALL_UNSET;
    if (shadow->is_shared && shadow->state == SCL_ALL_UNSET) {
        scl_poison_write(shadow->data, shadow->bytes);
        shadow->search_budget_bytes = SEARCH_BUDGET_BYTES;
    }
    pthread_mutex_lock(&lock);
    if (shadow->memory)
        scl_list_append(&shadows, &shadow->link);
    pthread_mutex_unlock(&lock);
    return true;
}

void scl_shadow_withdraw(struct scl_shadow *shadow)
{
    pthread_mutex_lock(&lock);
    scl_list_remove(&shadows, &shadow->link);
    pthread_mutex_unlock(&lock);
}

void scl_shadow_finish(struct scl_shadow *shadow)
{
    for (struct scl_link *link = shadow->mappings.first, *next; link; link = next) {
        next = link->next;
        free(SCL_ELEMENT(link, struct record, link));
    }
    munmap(shadow->bits, shadow->bytes);
}

struct scl_shadow *scl_shadow_of(cl_mem memory)
{
    return memory ? scl_memory_root(memory)->shadow : NULL;
}

static void spell_out(struct scl_shadow *shadow)
{
    if (shadow->state == SCL_ALL_UNSET)
        memset(shadow->bits, -1, shadow->bytes);
    shadow->state = SCL_SPELLED_OUT;
}

uint64_t scl_shadow_open(struct scl_shadow *shadow)
{
    if (!shadow)
        return 0;
    pthread_mutex_lock(&lock);
    if (shadow->state != SCL_ALL_SET) /* No kernel unsets global memory. */
        spell_out(shadow);
    pthread_mutex_unlock(&lock);
    return (uintptr_t)shadow->bits - (uintptr_t)shadow->data;
}

uint64_t scl_shadow_end_of_set(struct scl_shadow *shadow)
{
    static const char zeros[4096];
    if (!shadow)
        return 0;
    size_t bytes = shadow->bytes;
    pthread_mutex_lock(&lock);
    for (size_t step = sizeof zeros; shadow->state == SCL_SPELLED_OUT && step; step /= 8)
        while (bytes - shadow->set_bytes >= step && !memcmp(shadow->bits + shadow->set_bytes, zeros, step))
            shadow->set_bytes += step;
    bytes = shadow->state == SCL_ALL_SET ? bytes : shadow->set_bytes;
    pthread_mutex_unlock(&lock);
    return (uintptr_t)shadow->data + bytes;
}

void scl_shadow_restore(struct scl_shadow *shadow, const void *bits)
{
    if (!shadow)
        return;
    pthread_mutex_lock(&lock);
    memcpy(shadow->bits, bits, shadow->bytes);
    shadow->state = SCL_SPELLED_OUT;
    shadow->set_bytes = 0;
    pthread_mutex_unlock(&lock);
}

static struct scl_rectangle in_shadow(const struct scl_shadow *shadow, struct scl_rectangle rectangle)
{
    rectangle.start = shadow->bits + (rectangle.start - shadow->data);
    return rectangle;
}

static void set_box(struct scl_shadow *shadow, struct scl_rectangle rectangle, struct scl_extent extent)
{
    size_t bytes = scl_extent_bytes(extent);
    if (bytes == shadow->bytes) {
        if (shadow->state == SCL_SPELLED_OUT)
            madvise(shadow->bits, bytes, MADV_DONTNEED);
        shadow->state = SCL_ALL_SET;
        shadow->search_budget_bytes = 0;
    } else if (shadow->state != SCL_ALL_SET) {
        spell_out(shadow);
        scl_rectangle_fill(in_shadow(shadow, rectangle), extent, 0, bytes, "", 1);
    }
}

void scl_shadow_write(struct scl_shadow *target, struct scl_rectangle to, struct scl_shadow *source,
                      struct scl_rectangle from, struct scl_extent extent)
{
    size_t bytes = scl_extent_bytes(extent);
    if (bytes == 0)
        return;
    pthread_mutex_lock(&lock);
    /* Nothing would tell when the host has replaced an unset copy in shared memory. */
    if (source && source->state != SCL_ALL_SET && !target->is_shared) {
        spell_out(source);
        spell_out(target);
        target->set_bytes = MIN(target->set_bytes, (size_t)(to.start - target->data));
        scl_rectangle_copy(in_shadow(target, to), in_shadow(source, from), extent, 0, bytes);
    } else {
        set_box(target, to, extent);
    }
    pthread_mutex_unlock(&lock);
}

void scl_shadow_write_all(struct scl_shadow *shadow)
{
    struct scl_extent extent = {shadow->bytes, 1, 1};
    scl_shadow_write(shadow, scl_rectangle_packed(shadow->data, extent), NULL, (struct scl_rectangle){0}, extent);
}

void scl_shadow_catch_up(struct scl_shadow *shadow)
{
    if (!shadow->is_shared)
        return;
    pthread_mutex_lock(&lock);
    if (shadow->search_budget_bytes) {
        struct scl_ranges unwritten = {0};
        shadow->search_budget_bytes -= MIN(shadow->search_budget_bytes, shadow->bytes);
        if (shadow->search_budget_bytes)
            scl_poison_find(shadow->data, shadow->bytes, &unwritten);
        for (size_t i = 0, at = 0; i <= unwritten.count; i++) {
            size_t end = i < unwritten.count ? unwritten.list[i].start - (uintptr_t)shadow->data : shadow->bytes;
            if (end > at)
                set_box(shadow, (struct scl_rectangle){.start = shadow->data + at},
                        (struct scl_extent){end - at, 1, 1});
            at = i < unwritten.count ? unwritten.list[i].end - (uintptr_t)shadow->data : 0;
        }
        free(unwritten.list);
    }
    pthread_mutex_unlock(&lock);
}

static struct scl_ranges rows_of(const struct scl_mapping *mapping)
{
    struct scl_ranges rows = {0};
    scl_ranges_append_box(&rows, mapping->rectangle, mapping->extent);
    return rows;
}

/* Poisons what has no value. Returns whether there is any. */
static bool poison_mapping(struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    bool takes_all = shadow->state == SCL_ALL_UNSET || mapping->flags == CL_MAP_WRITE_INVALIDATE_REGION;
    if (!takes_all && shadow->state == SCL_ALL_SET)
        return false;
    struct scl_ranges rows = rows_of(mapping);
    bool has_poison = false;
    for (size_t i = 0; i < rows.count; i++) {
        size_t at = rows.list[i].start - (uintptr_t)shadow->data, end = rows.list[i].end - (uintptr_t)shadow->data;
        while (at < end) {
            const char *unset = takes_all ? NULL : memchr(shadow->bits + at, -1, end - at);
            if (!takes_all && !unset)
                break;
            size_t first = takes_all ? at : (size_t)(unset - shadow->bits);
            for (at = takes_all ? end : first; at < end && shadow->bits[at] == (char)-1;)
                at++;
            scl_poison_write(shadow->mirror + first, at - first);
            has_poison = true;
        }
    }
    free(rows.list);
    return has_poison;
}

static void unset_poison(struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    struct scl_ranges rows = rows_of(mapping), unwritten = {0};
    for (size_t i = 0; i < rows.count; i++)
        scl_poison_find(shadow->mirror + (rows.list[i].start - (uintptr_t)shadow->data),
                        rows.list[i].end - rows.list[i].start, &unwritten);
    for (size_t i = 0; i < unwritten.count; i++) {
        size_t offset = unwritten.list[i].start - (uintptr_t)shadow->mirror;
        spell_out(shadow);
        shadow->set_bytes = MIN(shadow->set_bytes, offset);
        memset(shadow->bits + offset, -1, unwritten.list[i].end - unwritten.list[i].start);
    }
    free(rows.list);
    free(unwritten.list);
}

/* Unlike those of a memory object, two maps of a shared allocation may write the same bytes. */
static bool can_poison(const struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    return !shadow->is_lent && may_poison(scl_extent_bytes(mapping->extent)) &&
           (shadow->memory || !shadow->mappings.first);
}

void scl_shadow_map(struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    if (shadow->is_shared)
        return;
    struct record *record = malloc(sizeof *record);
    bool writes = mapping->flags != CL_MAP_READ;
    pthread_mutex_lock(&lock);
    if (record) {
        *record = (struct record){.mapping = *mapping};
        record->has_poison = writes && can_poison(shadow, mapping) && poison_mapping(shadow, mapping);
        scl_list_append(&shadow->mappings, &record->link);
    }
    if (writes)
        set_box(shadow, mapping->rectangle, mapping->extent);
    pthread_mutex_unlock(&lock);
}

static bool end_if_same(struct scl_shadow *shadow, struct scl_link *link, const struct scl_mapping *mapping)
{
    struct record *record = SCL_ELEMENT(link, struct record, link);
    if (record->mapping.rectangle.start != mapping->rectangle.start || record->mapping.flags != mapping->flags)
        return false;
    if (record->has_poison)
        unset_poison(shadow, &record->mapping);
    scl_list_remove(&shadow->mappings, link);
    free(record);
    return true;
}

/* Applications unmap in the order of their maps, or in the reverse. */
void scl_shadow_unmap(struct scl_shadow *shadow, const struct scl_mapping *mapping)
{
    pthread_mutex_lock(&lock);
    struct scl_link *newer = shadow->mappings.last, *older = shadow->mappings.first;
    while (newer && !end_if_same(shadow, newer, mapping) && !end_if_same(shadow, older, mapping)) {
        newer = newer->previous;
        older = older->next;
    }
    pthread_mutex_unlock(&lock);
}

size_t scl_shadow_list_mappings(struct scl_shadow *shadow, struct scl_mapping *mappings, size_t most)
{
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = shadow ? shadow->mappings.first : NULL; link && count < most; link = link->next)
        mappings[count++] = SCL_ELEMENT(link, struct record, link)->mapping;
    pthread_mutex_unlock(&lock);
    return count;
}

cl_map_flags scl_shadow_find_objection(struct scl_shadow *shadow, struct scl_rectangle rectangle,
                                       struct scl_extent extent, bool writes)
{
    cl_map_flags flags = 0;
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = shadow->mappings.last; link && !flags && count++ < MOST_OBJECTORS;
         link = link->previous) {
        const struct scl_mapping *mapping = &SCL_ELEMENT(link, struct record, link)->mapping;
        if ((writes || mapping->flags != CL_MAP_READ) &&
            scl_rectangles_overlap(rectangle, extent, mapping->rectangle, mapping->extent))
            flags = mapping->flags ? mapping->flags : CL_MAP_WRITE;
    }
    pthread_mutex_unlock(&lock);
    return flags;
}

cl_mem scl_shadow_hold_at(uint64_t address)
{
    cl_mem found = NULL;
    pthread_mutex_lock(&lock);
    for (struct scl_link *link = shadows.first; link; link = link->next) {
        cl_mem memory = SCL_ELEMENT(link, struct scl_shadow, link)->memory;
        uint64_t offset = address - (uintptr_t)memory->data;
        if (offset < memory->bytes || (offset == memory->bytes && !found))
            found = memory;
    }
    bool is_held = found && scl_object_try_hold(&found->object, found->object.serial);
    pthread_mutex_unlock(&lock);
    return is_held ? found : NULL;
}
