/* The bytes of one allocation that a launch has read and written.
 *
 * While `command-race` is looked for, each live struct scl_allocation but a pipe has one, in
 * states[SCL_BUG_COMMAND_RACE]. Any number of threads may mark it at once with plain stores, and generated code may do
 * so itself.
 */
#pragma once

#include "runtime/base/fork.h"
#include "runtime/check/ranges.h"

#include <string.h>

enum { SCL_FOOTPRINT_CHUNK_BITS = 12 };

/* What a touched byte holds in a map. Two atomic operations do not race. */
enum scl_footprint_mark { SCL_MARK_PLAIN = 1, SCL_MARK_ATOMIC = 2 };

/* The maps start as zeros, and are indexed by the offset from `start`. */
struct scl_footprint {
    uint64_t start, bytes;
    uint8_t *read, *written; /* A byte for each byte. */
    uint8_t *chunks;         /* A byte for each chunk. Marks count only where this is not 0. */
    size_t capacity_bytes;
    size_t used_bytes; /* At most so much of each map has ever been marked, and is resident. */
};

enum scl_touch { SCL_TOUCH_READ, SCL_TOUCH_ATOMIC_READ, SCL_TOUCH_WRITE, SCL_TOUCH_ATOMIC_WRITE, SCL_TOUCH_COUNT };

/* Returns false without memory. */
bool scl_footprint_init(struct scl_footprint *footprint, uint64_t start, uint64_t bytes);

/* Adds what was marked to the sets, and gives up the maps. */
void scl_footprint_finish(struct scl_footprint *footprint, struct scl_ranges touched[SCL_TOUCH_COUNT]);

static inline bool scl_footprint_has_mark(const uint8_t *marks, uint64_t count, enum scl_footprint_mark mark)
{
    uint64_t same = mark * UINT64_C(0x0101010101010101), word, other;
    uint32_t first, last;
    if (count < sizeof first)
        return (marks[0] == mark) & (marks[count / 2] == mark) & (marks[count - 1] == mark);
    memcpy(&first, marks, sizeof first);
    memcpy(&last, marks + count - sizeof last, sizeof last);
    other = (first ^ (uint32_t)same) | (last ^ (uint32_t)same);
    for (uint64_t i = 0; i + sizeof word <= count; i += sizeof word) {
        memcpy(&word, marks + i, sizeof word);
        other |= word ^ same;
    }
    return !other && (count <= sizeof word || count % sizeof word <= sizeof last);
}

/* `map` is one of the footprint's two. Bytes outside the allocation are left out. */
static inline void scl_footprint_mark(const struct scl_footprint *footprint, uint8_t *map, uint64_t address,
                                      uint64_t bytes, enum scl_footprint_mark mark)
{
    uint64_t offset = address - footprint->start;
    if (offset >= footprint->bytes || bytes - 1 >= footprint->bytes - offset)
        return;
    /* Threads that read the same input would otherwise fight over the lines of its maps. */
    if (scl_footprint_has_mark(map + offset, bytes, mark))
        return;
    memset(map + offset, (int)mark, bytes);
    for (uint64_t chunk = offset >> SCL_FOOTPRINT_CHUNK_BITS; chunk <= (offset + bytes - 1) >> SCL_FOOTPRINT_CHUNK_BITS;
         chunk++)
        if (!footprint->chunks[chunk])
            footprint->chunks[chunk] = 1;
}

extern const struct scl_fork_handlers scl_footprint_fork_handlers;
