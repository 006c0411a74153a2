// C99 would let a plain `inline` function lack a body to link against. Programs expect one.
//! buffer out int 1
//! expect out 2 + 30 + 400
//! again
//! options -cl-opt-disable
//! buffer out int 1
//! expect out 2 + 30 + 400
inline int twice(int x)
{
    return 2 * x;
}

static inline int thrice(int x)
{
    return 3 * x;
}

inline __attribute__((noinline)) int fourfold(int x)
{
    return 4 * x;
}

kernel void k(global int *out)
{
    *out = twice(*out) + thrice(10) + fourfold(100);
}
