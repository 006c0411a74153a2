// A release is passed on by its own work-item's later store, and by another's update.
//! options -cl-std=CL3.0
//! global 3
//! local 3
//! buffer data int [0, 0]
//! buffer turn int [0]
//! expect data [4, 4]
kernel void k(global int *data, global atomic_int *turn)
{
    if (get_local_id(0) == 0) {
        data[0] = 4;
        atomic_store_explicit(turn, 1, memory_order_release);
        atomic_store_explicit(turn, 2, memory_order_relaxed);
    } else if (get_local_id(0) == 1) {
        atomic_fetch_add_explicit(turn, 1, memory_order_relaxed);
    } else if (atomic_load_explicit(turn, memory_order_acquire) == 3) {
        data[1] = data[0];
    }
}
