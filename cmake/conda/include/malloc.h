/* Adds what came after glibc 2.28. */
#pragma once

#include_next <malloc.h>

/* Only the fields that the code reads. Each wraps at 4 GiB. */
struct mallinfo2 {
    size_t arena, hblkhd, uordblks;
};

static inline struct mallinfo2 mallinfo2(void)
{
    struct mallinfo heap = mallinfo();
    return (struct mallinfo2){(unsigned)heap.arena, (unsigned)heap.hblkhd, (unsigned)heap.uordblks};
}
