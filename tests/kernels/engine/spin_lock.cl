// Work-items that take turns at a lock all get it.
//! global 256
//! local 64
//! buffer state int [0, 0]
//! expect state [0, 255 * 256 // 2]
kernel void k(volatile global int *state)
{
    while (atomic_cmpxchg(state, 0, 1))
        ;
    state[1] += get_global_id(0);
    atomic_xchg(state, 0);
}
