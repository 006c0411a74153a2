/* Derives orders and noise from the seed of SOFTCL_SHUFFLE. */
#include "runtime/diagnose/shuffle.h"

#include "abi/kernel.h"
#include "runtime/base/settings.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return XXH3_64bits_withSeed(&second, sizeof second, first);
}

uint64_t scl_shuffle_mix(uint64_t key, uint64_t index)
{
    const char *seed = scl_settings()->shuffle;
    return hash_pair(XXH3_64bits_withSeed(seed, strlen(seed), key), index);
}

uint64_t scl_shuffle_next_key(void)
{
    static atomic_ullong count;
    return scl_shuffle_mix(0, count++);
}

static bool are_coprime(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

struct scl_shuffle_walk scl_shuffle_begin_walk(uint64_t key, uint64_t count)
{
    struct scl_shuffle_walk walk = {hash_pair(key, 0) % count, hash_pair(key, 1) % count, count};
    while (!are_coprime(walk.stride, count))
        walk.stride++;
    return walk;
}

uint64_t scl_shuffle_step(struct scl_shuffle_walk *walk)
{
    uint64_t place = walk->place;
    walk->place = (place + walk->stride) % walk->count;
    return place;
}

void scl_shuffle_fill(void *memory, size_t bytes, uint64_t key)
{
    for (size_t at = 0; at < bytes; at += sizeof key) {
        uint64_t word = hash_pair(key, at);
        memcpy((char *)memory + at, &word, MIN(sizeof word, bytes - at));
    }
}

uint8_t scl_host_noise(uint32_t variable)
{
    return (uint8_t)scl_shuffle_mix(1, variable);
}
