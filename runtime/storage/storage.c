/* Small allocations come from slabs, and large ones get huge pages. */
#include "runtime/storage/storage.h"

#include "abi/kernel.h"
#include "runtime/device/mode.h"
#include "runtime/diagnose/shuffle.h"
#include "runtime/storage/slab.h"
#include "runtime/storage/spare.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Kernels walk several buffers at the same index. If those all began on a huge page's edge, they would compete for the
 * same sets of every cache, so each begins a different number of these further in. */
#define STAGGER_BYTES ((size_t)4096 + (size_t)5 * SCL_MAX_ALIGNMENT)
enum { STAGGER_COUNT = 16 };

/* After a large object, and at least as much slack before that. A multiple of every page size. */
#define GUARD_BYTES ((size_t)64 << 10)

static char *map_huge(struct scl_storage *storage, size_t bytes)
{
    static atomic_uint turn;
    size_t stagger = (turn++ % STAGGER_COUNT + 1) * STAGGER_BYTES;
    size_t mapped_bytes = HUGE_PAGE_BYTES + roundup(stagger + bytes + 2 * GUARD_BYTES, HUGE_PAGE_BYTES);
    if (!scl_spare_take(storage, mapped_bytes)) {
        char *fresh = mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (fresh == MAP_FAILED)
            return NULL;
        mprotect(fresh + mapped_bytes - GUARD_BYTES, GUARD_BYTES, PROT_NONE);
        *storage = (struct scl_storage){fresh, mapped_bytes, NULL};
    }
    char *block = storage->block;
    char *first_page = block + -(uintptr_t)block % HUGE_PAGE_BYTES;
    /* Small pages take eight times as long to get, so the last is huge too unless that would add a third to the size.
     */
    madvise(first_page,
            MIN(roundup(stagger + bytes, HUGE_PAGE_BYTES),
                (stagger + bytes + bytes / 3) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES),
            MADV_HUGEPAGE);
    return first_page + stagger;
}

static char *allocate(struct scl_storage *storage, size_t bytes, bool is_shared)
{
    *storage = (struct scl_storage){0};
    if (bytes > SIZE_MAX / 2)
        return NULL;
    if (bytes >= SCL_SLAB_MOST_BYTES)
        return map_huge(storage, bytes);
    storage->block = scl_slab_allocate(bytes, is_shared, &storage->slab);
    if (storage->block && scl_mode()->new_memory == SCL_FILL_ZEROS)
        memset(storage->block, 0, bytes);
    return storage->block;
}

char *scl_storage_init(struct scl_storage *storage, size_t bytes, bool is_shared)
{
    char *data = allocate(storage, bytes, is_shared);
    if (!data) {
        scl_storage_trim();
        data = allocate(storage, bytes, is_shared);
    }
    if (data && scl_mode()->new_memory == SCL_FILL_NOISE)
        scl_shuffle_fill(data, bytes, scl_shuffle_next_key());
    return data;
}

void scl_storage_finish(struct scl_storage *storage)
{
    if (storage->mapped_bytes)
        scl_spare_give(*storage);
    else if (storage->block)
        scl_slab_free(storage->slab, storage->block);
}

void scl_storage_discard(struct scl_storage *storage)
{
    if (storage->mapped_bytes)
        madvise(storage->block, storage->mapped_bytes, MADV_DONTNEED);
}

void scl_storage_trim(void)
{
    scl_slab_trim();
    for (struct scl_storage spare; scl_spare_take(&spare, 0);)
        munmap(spare.block, spare.mapped_bytes);
}
