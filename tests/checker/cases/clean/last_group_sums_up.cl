// The group that takes the last ticket reads what all wrote.
//! options -cl-std=CL3.0
//! global 256
//! local 16
//! buffer parts int [0] * 256
//! buffer ticket int [0]
//! buffer total int [0]
//! expect total [256]
kernel void k(global int *parts, global atomic_int *ticket, global int *total)
{
    local bool is_last;
    parts[get_global_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        is_last = atomic_fetch_add_explicit(ticket, 1, memory_order_acq_rel, memory_scope_device) == 15;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last && get_local_id(0) == 5)
        for (int i = 0; i < 256; i++)
            *total += parts[i];
}
