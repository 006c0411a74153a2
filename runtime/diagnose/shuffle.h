/* SOFTCL_SHUFFLE: the repeatable choices behind all that the specification leaves open. Each function is thread-safe.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A number that depends on the seed and on both arguments alone. */
uint64_t scl_shuffle_mix(uint64_t key, uint64_t index);

/* One for each launch or allocation, in the order in which the application makes them. */
uint64_t scl_shuffle_next_key(void);

/* A walk that visits each of `count` places once: it starts at `place`, and goes round by `stride`. */
struct scl_shuffle_walk {
    uint64_t place, stride, count;
};

/* Requires: 0 < count < 2^63. */
struct scl_shuffle_walk scl_shuffle_begin_walk(uint64_t key, uint64_t count);

/* Returns the present place, and moves on. */
uint64_t scl_shuffle_step(struct scl_shuffle_walk *walk);

void scl_shuffle_fill(void *memory, size_t bytes, uint64_t key);
