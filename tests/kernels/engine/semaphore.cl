// Work-items may wait by counting up and down again, or by adding nothing.
//! global 128
//! local 32
//! buffer state int [0, 0]
//! value nothing int 0
//! expect state [128, 128]
kernel void k(volatile global int *state, int nothing)
{
    local int gate, turn;
    if (get_local_id(0) == 0)
        gate = 1, turn = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        while (atomic_inc(&gate) >= 1)
            atomic_dec(&gate);
    } else if (get_local_id(0) == 31) {
        atomic_dec(&gate);
    }
    atomic_inc(state);
    while (atomic_add(&turn, nothing) != 31 - get_local_id(0))
        ;
    atomic_inc(&turn);
    atomic_inc(state + 1);
}
