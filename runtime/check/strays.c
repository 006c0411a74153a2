/* A table by a hash of where each pointer is stored. An entry counts only while that place holds the same pointer. */
#include "runtime/check/strays.h"

#include <stdlib.h>

enum { STRAY_BITS = 12 };

struct scl_stray {
    uint64_t slot, pointer;
    struct scl_check_extent extent;
};

static struct scl_stray *entry_for(const struct scl_thread_state *thread, uint64_t slot)
{
    return &thread->strays[slot * UINT64_C(0x9e3779b97f4a7c15) >> (64 - STRAY_BITS)];
}

static void forget(const struct scl_thread_state *thread, uint64_t slot)
{
    if (thread->strays && entry_for(thread, slot)->slot == slot)
        entry_for(thread, slot)->slot = 0;
}

void scl_host_check_keep(struct scl_check_item *shared, uint64_t slot, uint64_t object, uint64_t start,
                         uint64_t extent_bytes, uint64_t pointer)
{
    struct scl_thread_state *thread = ((struct scl_item_state *)shared)->thread;
    if (!extent_bytes || pointer - start <= extent_bytes) {
        forget(thread, slot);
        return;
    }
    if (!thread->strays)
        thread->strays = calloc(1U << STRAY_BITS, sizeof *thread->strays);
    if (thread->strays)
        *entry_for(thread, slot) = (struct scl_stray){slot, pointer, {start, extent_bytes, object}};
}

const struct scl_check_extent *scl_strays_recall(const struct scl_thread_state *thread, uint64_t slot, uint64_t pointer)
{
    const struct scl_stray *stray = thread->strays && slot ? entry_for(thread, slot) : NULL;
    return stray && stray->slot == slot && stray->pointer == pointer ? &stray->extent : NULL;
}

void scl_strays_copy(struct scl_thread_state *thread, uint64_t to, uint64_t from, uint64_t bytes)
{
    for (uint64_t at = 0; thread->strays && at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        struct scl_stray stray = *entry_for(thread, from + at);
        forget(thread, to + at);
        if (stray.slot == from + at)
            *entry_for(thread, to + at) = (struct scl_stray){to + at, stray.pointer, stray.extent};
    }
}
