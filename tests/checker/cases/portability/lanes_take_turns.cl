// Each lane waits for a count of its own, which only the lane before can bring about.
//! global 4
//! local 4
//! buffer turn int [0]
//! expect turn [4]
kernel void k(global int *turn)
{
    while (atomic_add(turn, 0) < get_local_id(0)) //! reports portability the same sub-group
        ;
    atomic_inc(turn);
}
