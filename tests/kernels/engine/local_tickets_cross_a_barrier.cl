// Each work-item keeps the ticket that it drew from a local counter.
//! global 100
//! local 100
//! buffer out int [0] * 100
//! expect out [1] * 100
kernel void k(global int *out)
{
    local int next;
    if (get_local_id(0) == 0)
        next = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int ticket = atomic_inc(&next);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&out[ticket]);
}
