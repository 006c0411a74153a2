// All lanes wait for the same count, so none waits for what another adds afterwards.
//! global 4
//! local 4
//! buffer count int [1]
//! value least int 1
//! expect count [5]
kernel void k(global int *count, int least)
{
    while (atomic_add(count, 0) < least * get_num_groups(0))
        ;
    atomic_inc(count);
}
