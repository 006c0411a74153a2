/* Keeps the cache within its size. */
#pragma once

#include <stdint.h>

/* Removes the entries of one shard that were used longest ago, until the rest take at most `limit_bytes`. Files that
 * are not named as entries are left alone. `shard` is its open folder. */
void scl_trim_shard(int shard, uint64_t limit_bytes);
