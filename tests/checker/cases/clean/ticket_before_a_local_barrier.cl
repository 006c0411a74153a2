// As DPC++ reduces: the ticket has made every group's part visible, the last group's own too, so any barrier will do.
//! options -cl-std=CL3.0
//! global 64
//! local 16
//! buffer parts int [0] * 4
//! buffer ticket int [0]
//! buffer total int [0]
//! expect total [4]
kernel void k(global int *parts, global atomic_int *ticket, global int *total)
{
    local bool is_last;
    if (get_local_id(0) == 0) {
        parts[get_group_id(0)] = 1;
        is_last = atomic_fetch_add_explicit(ticket, 1, memory_order_acq_rel, memory_scope_device) == 3;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_last && get_local_id(0) == 5)
        *total = parts[0] + parts[1] + parts[2] + parts[3];
}
