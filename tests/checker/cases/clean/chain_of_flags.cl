// Order passes through more atomic objects than a clock has entries.
//! options -cl-std=CL3.0
//! global 40
//! local 40
//! buffer data int [0] * 40
//! buffer ready int [0] * 40
//! expect data range(1, 41)
kernel void k(global int *data, global atomic_int *ready)
{
    int me = get_global_id(0), count = 1;
    if (me == 0 || atomic_load_explicit(ready + me - 1, memory_order_acquire))
        for (int i = 0; i < me; i++)
            count += data[i] != 0;
    data[me] = count;
    atomic_store_explicit(ready + me, 1, memory_order_release);
}
