/* Maps the file that a `softcl` command shares with the processes that it has started. */
#include "runtime/process/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void *scl_exchange_map(const char *folder, const char *name, size_t bytes)
{
    int directory = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int file = directory < 0 ? -1 : openat(directory, name, O_RDWR | O_CLOEXEC);
    bool is_whole = file >= 0 && lseek(file, 0, SEEK_END) == (off_t)bytes;
    void *mapping = is_whole ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    while (mapping != MAP_FAILED && flock(file, LOCK_SH) != 0 && errno == EINTR)
        ;
    if (file >= 0)
        close(file);
    if (directory >= 0)
        close(directory);
    return mapping == MAP_FAILED ? NULL : mapping;
}

/* Returns whether the slot is now that of the name. */
static bool claim(struct scl_exchange_key *key, uint64_t hash, uint32_t kind, const char *name)
{
    uint64_t found = atomic_load_explicit(&key->hash, memory_order_relaxed);
    if (found || !atomic_compare_exchange_strong(&key->hash, &found, hash))
        return found == hash;
    key->kind = kind;
    snprintf(key->name, sizeof key->name, "%s", name);
    return true;
}

void *scl_exchange_find(void *table, size_t slot_count, size_t slot_bytes, uint32_t kind, const char *name)
{
    enum { MOST_PROBES = 200 };
    uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), kind) | 1;
    for (uint64_t i = 0; i < MOST_PROBES; i++) {
        void *slot = (char *)table + (1 + (hash / 2 + i) % (slot_count - 1)) * slot_bytes;
        if (claim(slot, hash, kind, name))
            return slot;
    }
    claim(table, 1, 0, "(others)");
    return table;
}
