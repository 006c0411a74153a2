/* Folds a launch's marks into ranges. That clears the maps, so later launches can have them without a page fault. */
#include "runtime/check/footprint.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { CHUNK_BYTES = 1 << SCL_FOOTPRINT_CHUNK_BITS, MOST_SPARES = 32, MOST_SPARE_BYTES = 128 << 20 };

static struct spares {
    pthread_mutex_t lock;                   /* Guards the rest. */
    struct scl_footprint list[MOST_SPARES]; /* Oldest first. */
    size_t count, used_bytes;
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void reset(void)
{
    spares = (struct spares){.lock = PTHREAD_MUTEX_INITIALIZER};
}

const struct scl_fork_handlers scl_footprint_fork_handlers = {.in_child = reset};

static size_t mapped_bytes(size_t capacity_bytes)
{
    return 2 * capacity_bytes + capacity_bytes / CHUNK_BYTES;
}

static struct scl_footprint remove_spare(size_t index)
{
    struct scl_footprint spare = spares.list[index];
    spares.used_bytes -= spare.used_bytes;
    memmove(&spares.list[index], &spares.list[index + 1], (--spares.count - index) * sizeof spare);
    return spare;
}

bool scl_footprint_init(struct scl_footprint *footprint, uint64_t start, uint64_t bytes)
{
    size_t capacity_bytes = roundup(bytes + 1, CHUNK_BYTES);
    *footprint = (struct scl_footprint){0};
    pthread_mutex_lock(&spares.lock);
    for (size_t i = spares.count; !footprint->read && i-- > 0;)
        if (spares.list[i].capacity_bytes >= capacity_bytes && spares.list[i].capacity_bytes / 2 <= capacity_bytes)
            *footprint = remove_spare(i);
    pthread_mutex_unlock(&spares.lock);
    if (!footprint->read) {
        uint8_t *maps = mmap(NULL, mapped_bytes(capacity_bytes), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (maps == MAP_FAILED)
            return false;
        *footprint =
            (struct scl_footprint){0, 0, maps, maps + capacity_bytes, maps + 2 * capacity_bytes, capacity_bytes, 0};
    }
    footprint->start = start;
    footprint->bytes = bytes;
    return true;
}

static void give_up(const struct scl_footprint *footprint)
{
    if (footprint->used_bytes > MOST_SPARE_BYTES / 2) {
        munmap(footprint->read, mapped_bytes(footprint->capacity_bytes));
        return;
    }
    pthread_mutex_lock(&spares.lock);
    while (spares.count == MOST_SPARES || spares.used_bytes + footprint->used_bytes > MOST_SPARE_BYTES) {
        struct scl_footprint oldest = remove_spare(0);
        munmap(oldest.read, mapped_bytes(oldest.capacity_bytes));
    }
    spares.list[spares.count++] = *footprint;
    spares.used_bytes += footprint->used_bytes;
    pthread_mutex_unlock(&spares.lock);
}

/* How many bytes from the first on are equal to it. */
static size_t run_length(const uint8_t *bytes, size_t most)
{
    uint64_t same = *bytes * UINT64_C(0x0101010101010101), word;
    size_t length = 0;
    while (length + CHUNK_BYTES < most && !memcmp(bytes + length, bytes + length + 1, CHUNK_BYTES))
        length += CHUNK_BYTES;
    for (; length + sizeof word <= most; length += sizeof word) {
        memcpy(&word, bytes + length, sizeof word);
        if (word != same)
            return length + (size_t)__builtin_ctzll(word ^ same) / 8;
    }
    while (length < most && bytes[length] == *bytes)
        length++;
    return length;
}

static void fold_chunk(uint8_t *marks, uint64_t address, struct scl_ranges *plain, struct scl_ranges *atomic)
{
    bool is_even = !memcmp(marks, marks + 1, CHUNK_BYTES - 1);
    if (is_even && !*marks)
        return;
    for (size_t at = 0, length; at < CHUNK_BYTES; at += length) {
        length = is_even ? CHUNK_BYTES : run_length(marks + at, CHUNK_BYTES - at);
        if (marks[at])
            scl_ranges_append(marks[at] == SCL_MARK_ATOMIC ? atomic : plain,
                              (struct scl_range){address + at, address + at + length});
    }
    memset(marks, 0, CHUNK_BYTES);
}

void scl_footprint_finish(struct scl_footprint *footprint, struct scl_ranges touched[SCL_TOUCH_COUNT])
{
    size_t count = howmany(footprint->bytes, CHUNK_BYTES);
    for (size_t chunk = 0; chunk < count;) {
        if (!footprint->chunks[chunk]) {
            chunk += run_length(footprint->chunks + chunk, count - chunk);
            continue;
        }
        size_t offset = chunk * CHUNK_BYTES;
        fold_chunk(footprint->read + offset, footprint->start + offset, &touched[SCL_TOUCH_READ],
                   &touched[SCL_TOUCH_ATOMIC_READ]);
        fold_chunk(footprint->written + offset, footprint->start + offset, &touched[SCL_TOUCH_WRITE],
                   &touched[SCL_TOUCH_ATOMIC_WRITE]);
        footprint->chunks[chunk++] = 0;
        footprint->used_bytes = MIN(footprint->used_bytes + CHUNK_BYTES, footprint->capacity_bytes);
    }
    give_up(footprint);
}
