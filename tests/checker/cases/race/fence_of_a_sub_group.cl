// The reader is in another sub-group than the releasing fence reaches.
//! options -cl-std=CL3.0
//! global 32
//! local 32
//! buffer data int [0, 0]
//! buffer ready int [0]
//! prints ""
kernel void k(global int *data, global atomic_int *ready)
{
    if (get_local_id(0) == 0) {
        data[0] = 4; //! reports race
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_sub_group);
        atomic_store_explicit(ready, 1, memory_order_relaxed);
    } else if (get_local_id(0) == 31 && atomic_load(ready)) {
        data[1] = data[0]; //! reports race
    }
}
