/* A flag that one thread waits on until another sets it. While the waiter still spins, that costs no system call. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is clear. Its owner resets it and marks it as slept on, and anyone sets it. */
struct scl_futex {
    atomic_uint state;
};

void scl_futex_reset(struct scl_futex *futex);
bool scl_futex_is_set(const struct scl_futex *futex);

/* Returns whether the futex was set within the time. */
bool scl_futex_spin(struct scl_futex *futex, uint64_t limit_ns);

/* Sleeps until the futex is set, or for `limit_ns`, under a second, if that is not 0. It may return early. */
void scl_futex_sleep(struct scl_futex *futex, uint64_t limit_ns);

/* Returns true if the owner is asleep, and needs scl_futex_wake. That can wait until the caller's lock is free, and is
 * harmless even if the futex is gone by then. */
bool scl_futex_set(struct scl_futex *futex);
void scl_futex_wake(struct scl_futex *futex);

/* Sets it, and wakes the owner if need be. */
void scl_futex_signal(struct scl_futex *futex);

/* Sleeps until the futex is set. */
void scl_futex_wait(struct scl_futex *futex);
