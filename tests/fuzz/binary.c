/* Program binaries, as given and with their checksum mended: what is read from one survives being written again. */
#include "runtime/program/binary.h"
#include "tests/fuzz/target.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool are_equal(struct scl_bytes a, struct scl_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static void read_and_write(struct scl_bytes bytes)
{
    struct scl_binary first, second;
    if (scl_binary_read(bytes, &first))
        return;
    struct scl_bytes provenances = first.provenances;
    for (struct scl_record_field field; scl_record_next(&provenances, &field);)
        require(strlen(field.bytes.data) <= field.bytes.size);
    struct scl_record written = {0};
    scl_binary_write(&written, &first);
    require(!scl_binary_read(scl_record_bytes(&written), &second) && first.type == second.type &&
            first.flags == second.flags && first.dialect == second.dialect &&
            are_equal(first.bitcode, second.bitcode) && are_equal(first.provenances, second.provenances));
    free(written.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_and_write((struct scl_bytes){(const char *)data, size});
    enum { SIZE_OFFSET = 16, HEADER_BYTES = 32 };
    if (size < HEADER_BYTES)
        return 0;
    char *mended = memcpy(malloc(size), data, size);
    const uint64_t summary[] = {size - HEADER_BYTES, XXH3_64bits(data + HEADER_BYTES, size - HEADER_BYTES)};
    memcpy(mended + SIZE_OFFSET, summary, sizeof summary);
    read_and_write((struct scl_bytes){mended, size});
    free(mended);
    return 0;
}
