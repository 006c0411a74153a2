/* Keeps the largest of the mappings that it is given. */
#include "runtime/storage/spare.h"

#include "runtime/device/mode.h"
#include "runtime/device/profile.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* Together they hold at most a quarter of the device's memory, and each a sixteenth. */
enum { SPARE_COUNT = 32, SHARE_OF_ALL = 4, SHARE_OF_EACH = 16 };

/* Up to this much is kept as it is. Offering pages to the system interrupts every core, and takes longer than a small
 * kernel. */
#define UNOFFERED_BYTES ((size_t)64 << 20)

static atomic_size_t spare_bytes; /* Added before a mapping enters a slot, and taken off after it has left for good. */

static void unmap(struct scl_storage *spare)
{
    spare_bytes -= spare->mapped_bytes;
    munmap(spare, spare->mapped_bytes);
}

/* A spare starts with its own description. Whoever exchanges it out of its slot owns it. */
static struct scl_storage *_Atomic slots[SPARE_COUNT];

static void keep(struct scl_storage *spare)
{
    for (size_t i = 0; spare && i < SPARE_COUNT; i++) {
        struct scl_storage *other = atomic_exchange(&slots[i], NULL);
        bool is_larger = !other || spare->mapped_bytes > other->mapped_bytes;
        struct scl_storage *intruder = atomic_exchange(&slots[i], is_larger ? spare : other);
        if (intruder)
            unmap(intruder);
        spare = is_larger ? other : spare;
    }
    if (spare)
        unmap(spare);
}

void scl_spare_give(struct scl_storage storage)
{
    uint64_t memory_bytes = scl_profile()->limits.global_bytes;
    size_t all_bytes = spare_bytes += storage.mapped_bytes;
    if (all_bytes > memory_bytes / SHARE_OF_ALL || scl_mode()->new_memory == SCL_FILL_ZEROS ||
        storage.mapped_bytes > memory_bytes / SHARE_OF_EACH ||
        (all_bytes > UNOFFERED_BYTES && madvise(storage.block, storage.mapped_bytes, MADV_FREE) != 0)) {
        spare_bytes -= storage.mapped_bytes;
        munmap(storage.block, storage.mapped_bytes);
        return;
    }
    /* A store takes its page off the system's list again. */
    struct scl_storage *spare = storage.block;
    *spare = storage;
    keep(spare);
}

bool scl_spare_take(struct scl_storage *storage, size_t bytes)
{
    /* The smallest tend to be last. */
    for (size_t i = SPARE_COUNT; i-- > 0;) {
        struct scl_storage *spare = atomic_exchange(&slots[i], NULL);
        if (spare && spare->mapped_bytes >= bytes) {
            *storage = *spare;
            spare_bytes -= storage->mapped_bytes;
            return true;
        }
        struct scl_storage *intruder = atomic_exchange(&slots[i], spare);
        keep(intruder);
    }
    return false;
}
