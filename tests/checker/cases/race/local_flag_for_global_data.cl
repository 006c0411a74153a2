// A release and an acquire on a local object order local memory only.
//! options -cl-std=CL3.0
//! global 2
//! local 2
//! buffer data int [0, 0]
//! prints ""
kernel void k(global int *data)
{
    local atomic_int ready;
    if (get_local_id(0) == 0)
        atomic_init(&ready, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        data[0] = 4; //! reports race
        atomic_store_explicit(&ready, 1, memory_order_release, memory_scope_work_group);
    } else if (atomic_load_explicit(&ready, memory_order_acquire, memory_scope_work_group)) {
        data[1] = data[0]; //! reports race
    }
}
