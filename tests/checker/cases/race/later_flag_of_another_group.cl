// The reader has waited for the third group only, whose release came after the first's.
//! options -cl-std=CL3.0
//! global 4
//! local 1
//! buffer data int [0] * 4
//! buffer ready int [0] * 4
//! prints ""
kernel void k(global int *data, global atomic_int *ready)
{
    int me = get_global_id(0);
    for (int i = 0; me > 0 && i < 1000000 && !atomic_load_explicit(ready + me - 1, memory_order_relaxed); i++)
        ;
    if (me == 3 && atomic_load(ready + 2))
        data[3] = data[0]; //! reports race in another work-group
    else
        data[me] = 1; //! reports race
    atomic_store_explicit(ready + me, 1, memory_order_release);
}
