/* The folder through which the driver talks to the `softcl` command that started its process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Maps a file that the command has made there, to be shared with its other processes. The mapping holds a shared flock
 * until the process ends, by which the command knows to wait. Returns NULL unless the file has just so many bytes. */
void *scl_exchange_map(const char *folder, const char *name, size_t bytes);

enum { SCL_EXCHANGE_NAME_BYTES = 500 };

/* How each slot of a hash table in such a file starts. Whoever swaps the hash in writes the rest. */
struct scl_exchange_key {
    _Atomic uint64_t hash; /* 0 in an empty slot. */
    uint32_t kind;
    char name[SCL_EXCHANGE_NAME_BYTES]; /* Cut short if need be. */
};

/* Finds or adds the slot. Once the table is nearly full, its first slot stands for all further names. */
void *scl_exchange_find(void *table, size_t slot_count, size_t slot_bytes, uint32_t kind, const char *name);
