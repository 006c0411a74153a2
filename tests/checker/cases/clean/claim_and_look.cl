// Those who lose the claim have only read, so they may read plainly too.
//! options -cl-std=CL3.0
//! global 16
//! local 16
//! buffer word int [5]
//! buffer out int [0] * 16
//! expect out [10] * 16
kernel void k(global int *word, global int *out)
{
    int expected = 0;
    atomic_compare_exchange_strong((global atomic_int *)word, &expected, 1);
    out[get_global_id(0)] = expected + *word;
}
