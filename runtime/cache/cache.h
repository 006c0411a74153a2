/* The disk cache: blocks of bytes under hashed keys, shared by the user's processes. Reading takes no lock.
 *
 * Any trouble is a miss, or a write that did not happen. Thread-safe.
 */
#pragma once

#include "abi/job.h"

/* An entry is the file FOLDER/S/KEY, where KEY has this many hexadecimal digits and S is the first of them. A longer
 * name that starts with a key is a write that has not finished. */
#define SCL_CACHE_KEY_DIGITS 32
#define SCL_CACHE_SHARDS 16

static inline bool scl_cache_is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == SCL_CACHE_KEY_DIGITS;
}

struct scl_cache_key {
    uint64_t high, low;
};

struct scl_cache_key scl_cache_key(struct scl_bytes question, uint64_t seed);

/* `answer` starts empty. The caller frees its data in any case. */
bool scl_cache_read(struct scl_cache_key key, struct scl_record *answer);

/* The intention to make an entry, by which others know to wait for it. */
struct scl_cache_claim {
    struct scl_cache_key key;
    int shard, draft;                  /* Descriptors, or -1. */
    uint64_t shard_id[2], draft_id[2]; /* Their devices and inodes. */
};

/* First waits, for a limited time, while another thread or process has a claim. So the entry may exist afterwards. */
void scl_cache_claim(struct scl_cache_claim *claim, struct scl_cache_key key);

/* Ends the claim, and writes the entry unless the answer's data is NULL. */
void scl_cache_settle(struct scl_cache_claim *claim, struct scl_bytes answer);

/* Writes or replaces an entry, unless another thread or process is writing it. */
void scl_cache_write(struct scl_cache_key key, struct scl_bytes answer);
