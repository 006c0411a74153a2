/* Adds what came after glibc 2.28. */
#pragma once

#include_next <unistd.h>

#ifdef _GNU_SOURCE
#include <sys/syscall.h>

#define CLOSE_RANGE_UNSHARE (1U << 1)

static inline pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static inline void closefrom(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) != 0)
        for (int descriptor = first, end = getdtablesize(); descriptor < end; descriptor++)
            close(descriptor);
}
#endif
