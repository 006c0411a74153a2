/* A bell is a futex. */
#include "runtime/base/futex.h"

#include "runtime/arch/arch.h"
#include "runtime/base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SILENT, SLEPT_ON, RUNG };
enum { TURNS_BETWEEN_CLOCKS = 32 };

void scl_bell_silence(struct scl_bell *bell)
{
    atomic_store_explicit(&bell->state, SILENT, memory_order_relaxed);
}

bool scl_bell_has_rung(const struct scl_bell *bell)
{
    return bell->state == RUNG;
}

bool scl_bell_spin(struct scl_bell *bell, uint64_t limit_ns)
{
    for (uint64_t end_ns = scl_clock_now_ns() + limit_ns; scl_clock_now_ns() < end_ns;) {
        for (int turn = 0; turn < TURNS_BETWEEN_CLOCKS; turn++) {
            if (scl_bell_has_rung(bell))
                return true;
            scl_arch_relax();
        }
    }
    return false;
}

void scl_bell_sleep(struct scl_bell *bell, uint64_t limit_ns)
{
    unsigned state = SILENT;
    if (!atomic_compare_exchange_strong(&bell->state, &state, SLEPT_ON) && state == RUNG)
        return;
    struct timespec limit = {.tv_nsec = (long)limit_ns};
    syscall(SYS_futex, &bell->state, FUTEX_WAIT_PRIVATE, SLEPT_ON, limit_ns ? &limit : NULL);
}

bool scl_bell_ring(struct scl_bell *bell)
{
    return atomic_exchange(&bell->state, RUNG) == SLEPT_ON;
}

void scl_bell_wake(struct scl_bell *bell)
{
    syscall(SYS_futex, &bell->state, FUTEX_WAKE_PRIVATE, 1);
}

void scl_bell_ring_now(struct scl_bell *bell)
{
    if (scl_bell_ring(bell))
        scl_bell_wake(bell);
}

void scl_bell_await(struct scl_bell *bell)
{
    while (!scl_bell_has_rung(bell))
        scl_bell_sleep(bell, 0);
}
