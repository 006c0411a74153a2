// A release passes on only what came before it.
//! options -cl-std=CL3.0
//! global 16
//! local 16
//! buffer parts int [0]
//! buffer ticket int [0]
//! buffer total int [0]
kernel void k(global int *parts, global atomic_int *ticket, global int *total)
{
    if (get_local_id(0) == 0) {
        atomic_fetch_add_explicit(ticket, 1, memory_order_acq_rel, memory_scope_device);
        parts[0] = 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 5)
        *total = parts[0]; //! reports race CLK_GLOBAL_MEM_FENCE
}
