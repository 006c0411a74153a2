/* The one clock of the host, the devices and profiling. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t scl_clock_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t scl_clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return scl_clock_nanoseconds(now);
}

/* How long this thread has run. Unlike the time of day, it takes a system call. */
static inline uint64_t scl_clock_thread_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return scl_clock_nanoseconds(used);
}

/* A span that began at `start_thread_ns`, less any wait for a CPU. Some sandboxes count a thread's time only in ticks.
 */
static inline uint64_t scl_clock_without_waits_ns(uint64_t span_ns, uint64_t start_thread_ns)
{
    uint64_t used_ns = scl_clock_thread_ns() - start_thread_ns;
    return used_ns && used_ns < span_ns ? used_ns : span_ns;
}

static inline uint64_t scl_clock_resolution_ns(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return scl_clock_nanoseconds(resolution);
}
