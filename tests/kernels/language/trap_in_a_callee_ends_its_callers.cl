// Nothing after a trap runs, in the functions that called it either.
//! global 64
//! value limit int 3
//! faults
//! prints ""
#define TEN(step) step step step step step step step step step step
__attribute__((noinline)) uint inner(uint x, int limit)
{
    if (limit == 3)
        __builtin_trap();
    TEN(TEN(x = x * x + 1;))
    return x;
}

__attribute__((noinline)) uint outer(uint x, int limit)
{
    x = inner(x, limit);
    printf("went on\n");
    TEN(TEN(x = x * x + 3;))
    return inner(x, limit);
}

kernel void k(int limit)
{
    printf("%u\n", outer(outer(get_global_id(0), limit), limit));
}
