/* The compiled built-in functions, as the build embeds them. */
#pragma once

#include "abi/traits.h"

#include <stdint.h>

/* A bitcode module for spir64. */
struct scl_shard {
    const char *bitcode;
    uint32_t bytes;
};

/* A function that a shard defines. Its name is an offset, so that loading the table relocates nothing. */
struct scl_overload {
    uint32_t name; /* Where its mangled name starts in scl_overload_names. */
    uint32_t shard;
    uint32_t traits; /* enum scl_trait */
};

extern const struct scl_shard scl_shards[];
extern const uint32_t scl_shard_count;

extern const char scl_overload_names[];
extern const struct scl_overload scl_overloads[]; /* Sorted by name. */
extern const uint32_t scl_overload_count;
