// Queries and a local variable that nothing needs are dropped.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [1] * 32
kernel void k(global int *out)
{
    local int tile[16];
    local int *unused = tile;
    int me = get_local_id(0), count = get_global_size(0), lane = get_sub_group_local_id(), debug = 0;
    if (debug)
        out[get_group_id(0)] = sub_group_reduce_add(me);
    out[get_global_id(0)] = 1;
}
