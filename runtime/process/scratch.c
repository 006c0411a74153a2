/* Maps the regions that kernels work in, and keeps them between launches. */
#include "runtime/process/scratch.h"

#include "runtime/process/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    SMALL_BYTES = 2 << 20,
    HUGE_BYTES = 64 << 20, /* Such a region is unmapped as soon as a kernel runs that needs only a small one. */
};

static struct {
    pthread_mutex_t lock; /* Guards `idle`, and changes to the counts. */
    struct scl_list idle;
    atomic_uint huge_counts[SCL_SCRATCH_KIND_COUNT];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_pool(void)
{
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool.lock);
}

const struct scl_fork_handlers scl_scratch_fork_handlers = {lock_pool, unlock_pool, unlock_pool};

static void destroy(struct scl_scratch *scratch)
{
    if (scratch)
        munmap(scratch->start - SCL_SCRATCH_GUARD_BYTES, scratch->bytes + 2 * SCL_SCRATCH_GUARD_BYTES);
    free(scratch);
}

static struct scl_scratch *create(enum scl_scratch_kind kind, size_t least_bytes)
{
    struct scl_scratch *scratch = least_bytes > SIZE_MAX / 2 ? NULL : malloc(sizeof *scratch);
    if (!scratch)
        return NULL;
    size_t bytes = (least_bytes / SCL_SCRATCH_GUARD_BYTES + 1) * SCL_SCRATCH_GUARD_BYTES;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (kind == SCL_SCRATCH_STACK ? MAP_STACK : 0);
    char *mapping = mmap(NULL, bytes + 2 * SCL_SCRATCH_GUARD_BYTES, PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED) {
        free(scratch);
        return NULL;
    }
    *scratch = (struct scl_scratch){.start = mapping + SCL_SCRATCH_GUARD_BYTES, .bytes = bytes, .kind = kind};
    if (mprotect(scratch->start, bytes, PROT_READ | PROT_WRITE) == 0)
        return scratch;
    destroy(scratch);
    return NULL;
}

/* Takes the region of this kind that was returned last among those of more than `bytes`, or returns NULL. */
static struct scl_scratch *take_idle(enum scl_scratch_kind kind, size_t bytes)
{
    struct scl_scratch *found = NULL;
    lock_pool();
    for (struct scl_link *link = pool.idle.last; link && !found; link = link->previous) {
        struct scl_scratch *scratch = SCL_ELEMENT(link, struct scl_scratch, in_pool);
        found = scratch->kind == kind && scratch->bytes > bytes ? scratch : NULL;
    }
    if (found) {
        scl_list_remove(&pool.idle, &found->in_pool);
        pool.huge_counts[kind] -= found->bytes > HUGE_BYTES;
    }
    unlock_pool();
    return found;
}

static void unmap_idle(enum scl_scratch_kind kind, size_t above_bytes)
{
    for (struct scl_scratch *scratch; (scratch = take_idle(kind, above_bytes));)
        destroy(scratch);
}

static void destroy_kept(void *argument)
{
    struct scl_scratch **kept = (struct scl_scratch **)argument;
    for (int kind = 0; kind < SCL_SCRATCH_KIND_COUNT; kind++)
        destroy(kept[kind]);
    free(argument);
}

static struct scl_scratch *borrow_small(enum scl_scratch_kind kind, size_t bytes)
{
    if (atomic_load_explicit(&pool.huge_counts[kind], memory_order_relaxed))
        unmap_idle(kind, HUGE_BYTES);
    struct scl_scratch **kept = (struct scl_scratch **)scl_thread_get(SCL_THREAD_SCRATCH);
    if (!kept) {
        kept = (struct scl_scratch **)calloc(SCL_SCRATCH_KIND_COUNT, sizeof *kept);
        if (!kept || !scl_thread_set(SCL_THREAD_SCRATCH, (void *)kept, destroy_kept)) {
            free((void *)kept);
            return NULL;
        }
    }
    if (!kept[kind] || kept[kind]->bytes <= bytes) {
        destroy(kept[kind]);
        kept[kind] = create(kind, bytes);
    }
    return kept[kind];
}

struct scl_scratch *scl_scratch_borrow(enum scl_scratch_kind kind, size_t bytes)
{
    if (bytes < SMALL_BYTES)
        return borrow_small(kind, bytes);
    struct scl_scratch *scratch = take_idle(kind, bytes);
    if (scratch)
        return scratch;
    unmap_idle(kind, 0);
    return create(kind, bytes);
}

void scl_scratch_return(struct scl_scratch *scratch)
{
    if (!scratch || scratch->bytes <= SMALL_BYTES)
        return;
    lock_pool();
    scl_list_append(&pool.idle, &scratch->in_pool);
    pool.huge_counts[scratch->kind] += scratch->bytes > HUGE_BYTES;
    unlock_pool();
}

void scl_scratch_trim(void)
{
    for (int kind = 0; kind < SCL_SCRATCH_KIND_COUNT; kind++)
        unmap_idle((enum scl_scratch_kind)kind, 0);
}
