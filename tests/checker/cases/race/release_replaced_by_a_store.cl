// The reader sees the second store, which passes on nothing of the first.
//! options -cl-std=CL3.0
//! global 3
//! local 3
//! buffer data int [0] * 3
//! buffer turn int [0]
//! prints ""
kernel void k(global int *data, global atomic_int *turn)
{
    int me = get_local_id(0);
    if (me < 2) {
        data[me] = 4; //! reports race
        atomic_store_explicit(turn, me + 1, memory_order_release);
    } else if (atomic_load_explicit(turn, memory_order_acquire) == 2) {
        data[2] = data[1];
        data[2] += data[0]; //! reports race work-item (0)
    }
}
