/* The pools of objects, and their reference counts. */
#include "runtime/base/object.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer is told which slots are dead, so that it sees their use, and the leaks of what they point to. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

enum {
    FIRST_CHUNK_SLOTS = 512, /* Each chunk doubles the one before. */
    MAX_CHUNKS = 28,
    RESTING_SLOTS = 256, /* How many other objects of its kind must die before a slot is used again. */
};

#define ONE_HELD ((uint64_t)1)
#define ONE_RETAINED ((uint64_t)1 << 32)

struct pool {
    /* Written under the lock before `chunk_count` grows, and read without it. */
    alignas(64) size_t slot_bytes;
    uint64_t inherited_serial; /* Objects up to this one were made before a fork. */
    atomic_uint chunk_count;
    char *chunks[MAX_CHUNKS];

    alignas(64) pthread_mutex_t lock;
    struct scl_object *oldest_free, *newest_free;
    size_t free_count;
    size_t unused_slots; /* At the end of the last chunk. */
    uint64_t serial;
};

static struct pool pools[SCL_KIND_COUNT];

const void *scl_object_dispatch;

static void lock_pools(void)
{
    for (int kind = 0; kind < SCL_KIND_COUNT; kind++)
        pthread_mutex_lock(&pools[kind].lock);
}

static void unlock_pools(void)
{
    for (int kind = 0; kind < SCL_KIND_COUNT; kind++)
        pthread_mutex_unlock(&pools[kind].lock);
}

/* The threads that would finish the parent's commands do not exist in the child, so its objects must not be used. */
static void disown_inherited_objects(void)
{
    for (int kind = SCL_KIND_CONTEXT; kind < SCL_KIND_COUNT; kind++)
        pools[kind].inherited_serial = pools[kind].serial;
    unlock_pools();
}

const struct scl_fork_handlers scl_object_fork_handlers = {lock_pools, unlock_pools, disown_inherited_objects};

__attribute__((constructor)) static void init_pools(void)
{
    for (int kind = 0; kind < SCL_KIND_COUNT; kind++)
        pools[kind].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

static size_t chunk_slots(unsigned chunk)
{
    return (size_t)FIRST_CHUNK_SLOTS << chunk;
}

static bool add_chunk(struct pool *pool, size_t slot_bytes)
{
    unsigned count = pool->chunk_count;
    /* From the heap, so that leak checkers see what live objects point to. */
    char *chunk = count < MAX_CHUNKS ? calloc(chunk_slots(count), slot_bytes) : NULL;
    if (!chunk)
        return false;
    if (count == 0)
        pool->slot_bytes = slot_bytes;
    pool->chunks[count] = chunk;
    pool->unused_slots = chunk_slots(count);
    pool->chunk_count = count + 1;
    return true;
}

static struct scl_object *take_slot(struct pool *pool, size_t slot_bytes)
{
    if (pool->free_count > RESTING_SLOTS) {
        struct scl_object *object = pool->oldest_free;
        pool->oldest_free = object->next_free;
        pool->free_count--;
        return object;
    }
    if (pool->unused_slots == 0 && !add_chunk(pool, slot_bytes))
        return NULL;
    unsigned last = pool->chunk_count - 1;
    return (struct scl_object *)(pool->chunks[last] + (chunk_slots(last) - pool->unused_slots--) * slot_bytes);
}

static void *create(enum scl_kind kind, size_t bytes, void (*destroy)(struct scl_object *), uint64_t counts)
{
    struct pool *pool = &pools[kind];
    pthread_mutex_lock(&pool->lock);
    struct scl_object *object = take_slot(pool, bytes);
    uint64_t serial = ++pool->serial;
    pthread_mutex_unlock(&pool->lock);
    if (!object)
        return NULL;
    ASAN_UNPOISON_MEMORY_REGION(object + 1, bytes - sizeof *object);
    memset(object + 1, 0, bytes - sizeof *object);
    object->dispatch = scl_object_dispatch;
    object->destroy = destroy;
    object->kind = kind;
    atomic_store_explicit(&object->call, 0, memory_order_relaxed);
    atomic_store_explicit(&object->serial, serial, memory_order_relaxed);
    atomic_store_explicit(&object->counts, counts, memory_order_release);
    return object;
}

void *scl_object_create(enum scl_kind kind, size_t bytes, void (*destroy)(struct scl_object *))
{
    return create(kind, bytes, destroy, ONE_RETAINED);
}

void *scl_object_create_held(enum scl_kind kind, size_t bytes, void (*destroy)(struct scl_object *))
{
    return create(kind, bytes, destroy, ONE_HELD);
}

static void bury(struct scl_object *object)
{
    if (object->destroy)
        object->destroy(object);
    struct pool *pool = &pools[object->kind];
    ASAN_POISON_MEMORY_REGION(object + 1, pool->slot_bytes - sizeof *object);
    pthread_mutex_lock(&pool->lock);
    *(pool->free_count++ ? &pool->newest_free->next_free : &pool->oldest_free) = object;
    pool->newest_free = object;
    pthread_mutex_unlock(&pool->lock);
}

static inline bool has_been(const void *handle, enum scl_kind kind)
{
    const struct pool *pool = &pools[kind];
    for (unsigned chunk = pool->chunk_count; chunk-- > 0;) {
        size_t offset = (uintptr_t)handle - (uintptr_t)pool->chunks[chunk];
        if (offset < chunk_slots(chunk) * pool->slot_bytes) {
            const struct scl_object *object = handle;
            return offset % pool->slot_bytes == 0 && object->serial > pool->inherited_serial;
        }
    }
    return false;
}

bool scl_object_has_been(const void *handle, enum scl_kind kind)
{
    return has_been(handle, kind);
}

bool scl_object_is(const void *handle, enum scl_kind kind)
{
    return has_been(handle, kind) && ((const struct scl_object *)handle)->counts != 0;
}

void scl_object_retain(struct scl_object *object)
{
    atomic_fetch_add_explicit(&object->counts, ONE_RETAINED, memory_order_relaxed);
}

bool scl_object_release(struct scl_object *object)
{
    uint64_t counts = object->counts;
    do {
        if (counts < ONE_RETAINED)
            return false;
    } while (!atomic_compare_exchange_weak(&object->counts, &counts, counts - ONE_RETAINED));
    if (counts == ONE_RETAINED)
        bury(object);
    return true;
}

cl_uint scl_object_references(const struct scl_object *object)
{
    return (cl_uint)(object->counts / ONE_RETAINED);
}

void scl_object_hold(struct scl_object *object)
{
    atomic_fetch_add_explicit(&object->counts, ONE_HELD, memory_order_relaxed);
}

void scl_object_drop(struct scl_object *object)
{
    if (atomic_fetch_sub(&object->counts, ONE_HELD) == ONE_HELD)
        bury(object);
}

bool scl_object_try_hold(struct scl_object *object, uint64_t serial)
{
    uint64_t counts = object->counts;
    do {
        if (counts == 0)
            return false;
    } while (!atomic_compare_exchange_weak(&object->counts, &counts, counts + ONE_HELD));
    if (object->serial == serial)
        return true;
    scl_object_drop(object);
    return false;
}

bool scl_destructors_push(struct scl_destructors *destructors, void (*function)(void), void *user_data)
{
    struct scl_destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return false;
    *destructor = (struct scl_destructor){destructors->newest, function, user_data};
    while (!atomic_compare_exchange_weak(&destructors->newest, &destructor->older, destructor))
        continue;
    return true;
}

bool scl_destructors_pop(struct scl_destructors *destructors, struct scl_destructor *destructor)
{
    struct scl_destructor *newest = destructors->newest;
    if (!newest)
        return false;
    *destructor = *newest;
    destructors->newest = newest->older;
    free(newest);
    return true;
}

void scl_object_visit_unreleased(enum scl_kind kind, void (*visit)(struct scl_object *, void *), void *argument)
{
    struct pool *pool = &pools[kind];
    pthread_mutex_lock(&pool->lock);
    for (unsigned chunk = 0; chunk < pool->chunk_count; chunk++)
        for (size_t slot = 0; slot < chunk_slots(chunk); slot++) {
            struct scl_object *object = (struct scl_object *)(pool->chunks[chunk] + slot * pool->slot_bytes);
            if (scl_object_references(object) > 0 && object->serial > pool->inherited_serial)
                visit(object, argument);
        }
    pthread_mutex_unlock(&pool->lock);
}
