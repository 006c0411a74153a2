/* Keeps the table of shared allocations. */
#include "runtime/memory/shared.h"

#include "abi/kernel.h"
#include "runtime/base/list.h"
#include "runtime/memory/observer.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* How much freed memory the table keeps, besides the allocation that was freed last. */
enum { MOST_FREED = 1024, MOST_FREED_BYTES = 32 << 20 };

struct allocation {
    struct scl_shared shared;
    struct scl_storage storage;
    struct scl_link in_freed;
};

static struct {
    pthread_mutex_t lock;  /* Guards the rest, and each allocation's `is_freed`. */
    void *tree;            /* Of allocations, by address. */
    struct scl_list freed; /* Oldest first. */
    size_t freed_count, freed_bytes;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_table(void)
{
    pthread_mutex_lock(&table.lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&table.lock);
}

const struct scl_fork_handlers scl_shared_fork_handlers = {lock_table, unlock_table, unlock_table};

/* Ranges that overlap are equal, so a range of one byte finds the allocation around it. */
static int compare(const void *left, const void *right)
{
    const struct scl_shared *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    return a_start < b_start ? -(b_start - a_start >= a->bytes) : a_start - b_start >= b->bytes;
}

static struct allocation *find(const void *pointer)
{
    void *node = tfind(&(struct scl_shared){.start = (char *)pointer, .bytes = 1}, &table.tree, compare);
    return node ? *(struct allocation **)node : NULL;
}

static bool add(struct allocation *allocation)
{
    lock_table();
    bool added = tsearch(allocation, &table.tree, compare) != NULL;
    unlock_table();
    return added;
}

static struct allocation *create_allocation(const struct scl_shared *request, size_t alignment)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    size_t padding = alignment > SCL_MAX_ALIGNMENT ? alignment : 0;
    char *block = scl_storage_init(&allocation->storage, request->bytes + padding, true);
    allocation->shared = *request;
    allocation->shared.start = block && padding ? block + -(uintptr_t)block % alignment : block;
    if (block && (!scl_memory_observer || scl_memory_observer->allocated(&allocation->shared)) && add(allocation))
        return allocation;
    if (scl_memory_observer && allocation->shared.shadow) {
        scl_memory_observer->freed(allocation->shared.shadow);
        scl_memory_observer->forgotten(allocation->shared.shadow);
    }
    scl_storage_finish(&allocation->storage);
    free(allocation);
    return NULL;
}

void *scl_shared_allocate(const struct scl_shared *request, size_t alignment)
{
    struct allocation *allocation = scl_memory_charge(request->bytes) ? create_allocation(request, alignment) : NULL;
    if (!allocation) {
        scl_memory_refund(request->bytes);
        return NULL;
    }
    scl_object_hold(&request->context->object);
    return allocation->shared.start;
}

static void forget_oldest(void)
{
    struct allocation *allocation = SCL_ELEMENT(table.freed.first, struct allocation, in_freed);
    scl_list_remove(&table.freed, &allocation->in_freed);
    table.freed_count--;
    table.freed_bytes -= allocation->shared.bytes;
    tdelete(allocation, &table.tree, compare);
    if (allocation->shared.shadow)
        scl_memory_observer->forgotten(allocation->shared.shadow);
    scl_storage_finish(&allocation->storage);
    free(allocation);
}

static void retire(struct allocation *allocation)
{
    size_t bytes = allocation->shared.bytes;
    while (table.freed.first && (table.freed_count >= MOST_FREED || table.freed_bytes + bytes > MOST_FREED_BYTES))
        forget_oldest();
    /* The checker lets commands that still need it run on. */
    if (!allocation->shared.shadow)
        scl_storage_discard(&allocation->storage);
    scl_list_append(&table.freed, &allocation->in_freed);
    table.freed_count++;
    table.freed_bytes += bytes;
    scl_memory_refund(bytes);
}

bool scl_shared_free(cl_context context, void *pointer)
{
    lock_table();
    struct allocation *allocation = find(pointer);
    bool found = allocation && allocation->shared.start == pointer && !allocation->shared.is_freed &&
                 allocation->shared.context == context;
    if (found)
        allocation->shared.is_freed = true;
    if (found && allocation->shared.shadow) {
        unlock_table();
        scl_memory_observer->freed(allocation->shared.shadow);
        lock_table();
    }
    if (found)
        retire(allocation);
    unlock_table();
    if (found)
        scl_object_drop(&context->object);
    return found;
}

bool scl_shared_find(const void *pointer, struct scl_shared *found)
{
    lock_table();
    const struct allocation *allocation = find(pointer);
    *found = allocation ? allocation->shared : (struct scl_shared){0};
    unlock_table();
    return allocation != NULL;
}

/* Guarded by the table's lock. twalk_r would pass it along, but needs glibc 2.30. */
static struct visitor {
    void (*visit)(const struct scl_shared *shared, void *argument);
    void *argument;
} visitor;

static void visit_node(const void *node, VISIT moment, int depth)
{
    (void)depth;
    if (moment == postorder || moment == leaf)
        visitor.visit(&(*(const struct allocation *const *)node)->shared, visitor.argument);
}

void scl_shared_visit(void (*visit)(const struct scl_shared *shared, void *argument), void *argument)
{
    lock_table();
    visitor = (struct visitor){visit, argument};
    twalk(table.tree, visit_node);
    unlock_table();
}

void scl_shared_read(void *to, const char *from, size_t bytes)
{
    lock_table();
    const struct allocation *allocation = find(from);
    if (allocation && !allocation->shared.is_freed &&
        bytes <= allocation->shared.bytes - (size_t)(from - allocation->shared.start))
        memcpy(to, from, bytes);
    else
        memset(to, 0, bytes);
    unlock_table();
}
