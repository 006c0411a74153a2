// A program's variables start as they are declared, and all its kernels share them.
//! options -cl-std=CL3.0
//! global 100
//! prints ""
//! again
//! options -cl-std=CL3.0
//! kernel report
//! buffer out int [0] * 5
//! expect out [105, 4950, 9, 1, 3]
constant int table[] = {8, 9};
atomic_int count = ATOMIC_VAR_INIT(5);
int numbers[1 << 20];
global int *last = &numbers[99];
constant int *chosen = &table[1];

int next(void)
{
    static int calls;
    return ++calls;
}

kernel void k(void)
{
    atomic_fetch_add(&count, 1);
    atomic_add(last, get_global_id(0));
    if (get_global_id(0) == 0)
        next();
}

kernel void report(global int *out)
{
    out[0] = atomic_load(&count);
    out[1] = numbers[99];
    out[2] = *chosen;
    out[3] = chosen == &table[1];
    next();
    out[4] = next();
}
