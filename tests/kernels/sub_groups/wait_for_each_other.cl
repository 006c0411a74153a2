// Each sub-group waits for the next, and a barrier still holds those that are done until all are.
//! options -cl-std=CL3.0 -DOWN(x)=sub_group_broadcast(x,0)
//! global 160
//! local 80
//! buffer out int [0] * 160
//! expect out [(4 - i % 80 // 16) * 10 + 5 for i in range(160)]
//! again
//! options -cl-std=CL3.0 -DOWN(x)=x
//! global 160
//! local 80
//! buffer out int [0] * 160
//! expect out [(4 - i % 80 // 16) * 10 + 5 for i in range(160)]
kernel void k(global int *out)
{
    local atomic_int arrived;
    atomic_init(&arrived, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int turn = get_num_sub_groups() - 1 - get_sub_group_id(), seen;
    while ((seen = atomic_load(&arrived) / 16) < turn)
        ;
    seen = OWN(seen);
    atomic_fetch_add(&arrived, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = seen * 10 + atomic_load(&arrived) / 16;
}
