/* The disk cache: blocks of bytes under hashed keys, shared by the user's processes without any lock.
 *
 * Any trouble is a miss, or a write that did not happen. Thread-safe.
 */
#pragma once

#include "compiler/compiler.h"

/* An entry is the file FOLDER/S/KEY, where KEY has this many hexadecimal digits and S is the first of them. A longer
 * name that starts with a key is a write that has not finished. */
#define SCL_CACHE_KEY_DIGITS 32
#define SCL_CACHE_SHARDS 16

struct scl_cache_key {
    uint64_t high, low;
};

struct scl_cache_key scl_cache_key(struct scl_bytes question, uint64_t seed);

/* `answer` starts empty. The caller frees its data in any case. */
bool scl_cache_read(struct scl_cache_key key, struct scl_record *answer);

void scl_cache_write(struct scl_cache_key key, struct scl_bytes answer);
