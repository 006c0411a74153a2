/* Takes checksums of the application's memory. */
#include "runtime/check/application/seal.h"

#include "runtime/check/application/protection.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ranges have addresses as numbers.

static struct reader {
    char buffer[128 << 10];
    struct iovec pieces[256];
    size_t piece_count, bytes;
    uint64_t checksum;
    bool has_failed;
} reader;

static bool read_pieces(void *to, size_t bytes, const struct iovec *pieces, size_t count)
{
    return process_vm_readv(getpid(), &(struct iovec){to, bytes}, 1, pieces, count, 0) == (ssize_t)bytes;
}

static void drain(void)
{
    reader.has_failed =
        reader.has_failed || !read_pieces(reader.buffer, reader.bytes, reader.pieces, reader.piece_count);
    reader.checksum += XXH3_64bits(reader.buffer, reader.bytes) + reader.checksum * 30;
    reader.piece_count = reader.bytes = 0;
}

static void take_in(uint64_t start, uint64_t end)
{
    for (size_t bytes; start < end && !reader.has_failed; start += bytes) {
        bytes = MIN(end - start, sizeof reader.buffer - reader.bytes);
        reader.pieces[reader.piece_count++] = (struct iovec){(void *)start, bytes};
        reader.bytes += bytes;
        if (reader.bytes == sizeof reader.buffer || reader.piece_count == sizeof reader.pieces / sizeof *reader.pieces)
            drain();
    }
}

static bool take_checksum(const struct scl_seal *seal, uint64_t *checksum)
{
    reader.checksum = reader.piece_count = reader.bytes = 0;
    reader.has_failed = false;
    for (size_t slice = 0; slice < seal->extent.slices; slice++)
        for (size_t row = 0; row < seal->extent.rows; row++) {
            uint64_t start = (uintptr_t)seal->rectangle.start + slice * seal->rectangle.slice_pitch +
                             row * seal->rectangle.row_pitch;
            take_in(start, seal->hole.end ? seal->hole.start : start);
            take_in(seal->hole.end ? seal->hole.end : start, start + seal->extent.row_bytes);
        }
    drain();
    *checksum = reader.checksum;
    return !reader.has_failed;
}

/* glibc's `free` often writes nothing into a block, but only around it. A block follows a word with its size, whose low
 * bits are flags. The next block's lowest flag says that this one is in use, or else the word before gives its size. */
enum { BLOCK_ALIGNMENT = 16, HEADER_BYTES = 8, IS_PREVIOUS_IN_USE = 1, FLAGS = 7, LEAST_BLOCK_BYTES = 32 };

static bool read_words(const char *start, uint64_t *words, size_t count)
{
    return read_pieces(words, count * sizeof *words, &(struct iovec){(void *)start, count * sizeof *words}, 1);
}

static uint64_t measure_block(const struct scl_seal *seal)
{
    const char *start = seal->rectangle.start;
    uint64_t header, next, least = roundup(seal->extent.row_bytes + HEADER_BYTES, BLOCK_ALIGNMENT);
    if ((uintptr_t)start % BLOCK_ALIGNMENT || !read_words(start - HEADER_BYTES, &header, 1))
        return 0;
    uint64_t bytes = header & ~(uint64_t)FLAGS;
    bool fits = bytes % BLOCK_ALIGNMENT == 0 && bytes >= least && bytes - least <= LEAST_BLOCK_BYTES;
    return fits && read_words(start - HEADER_BYTES + bytes, &next, 1) && next & IS_PREVIOUS_IN_USE ? bytes : 0;
}

static bool has_block_been_freed(const struct scl_seal *seal)
{
    const char *start = seal->rectangle.start;
    uint64_t header, next[2];
    if (!seal->block_bytes || !read_words(start - HEADER_BYTES, &header, 1))
        return false;
    uint64_t bytes = header & ~(uint64_t)FLAGS;
    if (bytes != seal->block_bytes)
        return header & IS_PREVIOUS_IN_USE && bytes % BLOCK_ALIGNMENT == 0 &&
               bytes >= seal->block_bytes + LEAST_BLOCK_BYTES;
    return read_words(start + bytes - sizeof next, next, 2) && !(next[1] & IS_PREVIOUS_IN_USE) && next[0] >= bytes &&
           next[0] % BLOCK_ALIGNMENT == 0;
}

void scl_seal_set(struct scl_seal *seal)
{
    seal->is_set = take_checksum(seal, &seal->checksum);
    if (seal->is_set && !seal->block_bytes)
        seal->block_bytes = measure_block(seal);
}

bool scl_seal_is_unmapped(const struct scl_seal *seal)
{
    /* The gaps between rows need not exist. */
    struct scl_range pages = scl_protection_pages_around(
        scl_range_around(seal->rectangle, (struct scl_extent){seal->extent.row_bytes, 1, 1}));
    return msync((void *)pages.start, pages.end - pages.start, MS_ASYNC) != 0 && errno == ENOMEM;
}

// NOLINTEND(performance-no-int-to-ptr)

bool scl_seal_is_freed(const struct scl_seal *seal)
{
    return scl_seal_is_unmapped(seal) || has_block_been_freed(seal);
}

enum scl_seal_state scl_seal_open(struct scl_seal *seal)
{
    if (!seal->is_set)
        return SCL_SEAL_WHOLE;
    seal->is_set = false;
    uint64_t checksum;
    if (!take_checksum(seal, &checksum))
        return scl_seal_is_unmapped(seal) ? SCL_SEAL_FREED : SCL_SEAL_WHOLE;
    return has_block_been_freed(seal) ? SCL_SEAL_FREED : checksum != seal->checksum ? SCL_SEAL_CHANGED : SCL_SEAL_WHOLE;
}
