/* A flag over the futex system call. */
#include "runtime/process/futex.h"

#include "runtime/arch/arch.h"
#include "runtime/base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CLEAR, SLEPT_ON, SET };
enum { TURNS_BETWEEN_CLOCKS = 32 };

void scl_futex_reset(struct scl_futex *futex)
{
    atomic_store_explicit(&futex->state, CLEAR, memory_order_relaxed);
}

bool scl_futex_is_set(const struct scl_futex *futex)
{
    return futex->state == SET;
}

bool scl_futex_spin(struct scl_futex *futex, uint64_t limit_ns)
{
    for (uint64_t end_ns = scl_clock_now_ns() + limit_ns; scl_clock_now_ns() < end_ns;) {
        for (int turn = 0; turn < TURNS_BETWEEN_CLOCKS; turn++) {
            if (scl_futex_is_set(futex))
                return true;
            scl_arch_relax();
        }
    }
    return false;
}

void scl_futex_sleep(struct scl_futex *futex, uint64_t limit_ns)
{
    unsigned state = CLEAR;
    if (!atomic_compare_exchange_strong(&futex->state, &state, SLEPT_ON) && state == SET)
        return;
    struct timespec limit = {.tv_nsec = (long)limit_ns};
    syscall(SYS_futex, &futex->state, FUTEX_WAIT_PRIVATE, SLEPT_ON, limit_ns ? &limit : NULL);
}

bool scl_futex_set(struct scl_futex *futex)
{
    return atomic_exchange(&futex->state, SET) == SLEPT_ON;
}

void scl_futex_wake(struct scl_futex *futex)
{
    syscall(SYS_futex, &futex->state, FUTEX_WAKE_PRIVATE, 1);
}

void scl_futex_signal(struct scl_futex *futex)
{
    if (scl_futex_set(futex))
        scl_futex_wake(futex);
}

void scl_futex_wait(struct scl_futex *futex)
{
    while (!scl_futex_is_set(futex))
        scl_futex_sleep(futex, 0);
}
