/* Captures: one is refused, or its pointers can be moved and its memory compared.
 *
 * A checksum would stop nearly every change to a manifest. So an input that is no archive is taken as a manifest, and
 * is packed with members of the sizes that it may ask for.
 */
#include "tests/fuzz/target.h"
#include "tools/capture/comparison.h"
#include "tools/capture/relocation.h"

#include <ctype.h>
#include <minizip/zip.h>
#include <sys/mman.h>
#include <unistd.h>

static void add(zipFile archive, const char *name, const void *data, size_t bytes)
{
    require(zipOpenNewFileInZip(archive, name, NULL, NULL, 0, NULL, 0, NULL, 0, 0) == ZIP_OK &&
            zipWriteInFileInZip(archive, data, (unsigned)bytes) == ZIP_OK && zipCloseFileInZip(archive) == ZIP_OK);
}

static void pack(const char *path, const uint8_t *manifest, size_t bytes)
{
    static const char *const names[] = {"a1", "a3", "a8", "b8", "a16", "b16", "c16", "a84", "b84", "a256", "b256"};
    static const uint64_t contents[32] = {0x1000, 0x2010, 0x7fc000003f800000};
    zipFile archive = zipOpen(path, APPEND_STATUS_CREATE);
    add(archive, SCL_CAPTURE_MANIFEST, manifest, bytes);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        add(archive, names[i], contents, strtoul(names[i] + 1, NULL, 10));
    require(zipClose(archive, NULL) == ZIP_OK);
}

static void use(const struct scl_capture *capture)
{
    uint64_t *addresses = calloc(capture->block_count + 1, sizeof *addresses);
    for (size_t i = 0; i < capture->block_count; i++)
        addresses[i] = i << 32;
    struct scl_relocation relocation = scl_relocation_plan(capture, addresses);
    for (size_t i = 0; i < capture->block_count; i++) {
        const struct scl_capture_block *root = &capture->blocks[capture->blocks[i].root];
        if (!root->before)
            continue;
        scl_relocation_apply(&relocation, root->before, root->facts.bytes);
        char *found = malloc(root->facts.bytes + 1);
        for (size_t at = 0; at < root->facts.bytes; at++)
            found[at] = (char)(at * 37);
        scl_comparison_check(sink(), capture, i, found, &(struct scl_tolerance){i, i % 2 ? "half" : NULL});
        free(found);
    }
    for (size_t i = 0; i < capture->argument_count; i++)
        if (capture->arguments[i].facts.kind == SCL_ARGUMENT_MEMORY)
            require(capture->blocks[capture->arguments[i].facts.number].facts.kind <= SCL_BLOCK_IMAGE);
    free(relocation.moves);
    free(addresses);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* Few random changes leave JSON that parses, so half of them put another number in the place of one. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    size_t start = size ? (size_t)rand_r(&seed) % size : 0;
    while (start < size && !isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && isdigit(data[end]))
        end++;
    char number[24];
    long long power = 1LL << rand_r(&seed) % (rand_r(&seed) % 2 ? 9 : 63);
    size_t length = (size_t)sprintf(number, "%lld", power - rand_r(&seed) % 3);
    if (start == end || *data != '{' || rand_r(&seed) % 2 || size - (end - start) + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, number, length);
    return size - (end - start) + length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("capture", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (size && *data == '{')
        pack(path, data, size);
    else
        require(write(file, data, size) == (ssize_t)size);
    struct scl_capture capture;
    if (scl_reader_read(&capture, path, 1 << 20))
        use(&capture);
    else
        require(*capture.fault);
    scl_reader_finish(&capture);
    close(file);
    return 0;
}
