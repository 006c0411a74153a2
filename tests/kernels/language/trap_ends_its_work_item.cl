// Nothing after a trap runs.
//! global 64
//! value limit int 3
//! faults
//! prints ""
kernel void k(int limit)
{
    for (int i = 0;; i++) {
        if (i == limit)
            __builtin_trap();
        if (i >= limit)
            printf("went on\n");
    }
}
