// A flag of work-group scope passes data between two work-items.
//! options -cl-std=CL3.0
//! global 64
//! local 32
//! buffer out int [0] * 2
//! expect out [9, 9]
kernel void k(global int *out)
{
    local int data;
    local atomic_int ready;
    if (get_local_id(0) == 0)
        atomic_init(&ready, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 31) {
        data = 9;
        atomic_store_explicit(&ready, 1, memory_order_release, memory_scope_work_group);
    } else if (get_local_id(0) == 0) {
        while (!atomic_load_explicit(&ready, memory_order_acquire, memory_scope_work_group))
            ;
        out[get_group_id(0)] = data;
    }
}
