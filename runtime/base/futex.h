/* What one thread waits on until another rings. Ringing a thread that still spins costs no system call. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is silent. Its owner silences it and marks it as slept on, and anyone rings it. */
struct scl_bell {
    atomic_uint state;
};

void scl_bell_silence(struct scl_bell *bell);
bool scl_bell_has_rung(const struct scl_bell *bell);

/* Returns whether the bell rang within the time. */
bool scl_bell_spin(struct scl_bell *bell, uint64_t limit_ns);

/* Sleeps until the bell rings, or for `limit_ns`, under a second, if that is not 0. It may return early. */
void scl_bell_sleep(struct scl_bell *bell, uint64_t limit_ns);

/* Returns true if the owner is asleep, and needs scl_bell_wake. That can wait until the caller's lock is free, and is
 * harmless even if the bell is gone by then. */
bool scl_bell_ring(struct scl_bell *bell);
void scl_bell_wake(struct scl_bell *bell);

/* Rings, and wakes the owner if need be. */
void scl_bell_ring_now(struct scl_bell *bell);

/* Sleeps until the bell has rung. */
void scl_bell_await(struct scl_bell *bell);
