// Each group sorts its keys by counting those that come before each.
//! global 262144
//! local 128
//! in uint 262144 0 100000
//! out uint 262144
kernel void k(global const uint *keys, global uint *sorted)
{
    local uint shared[128];
    uint me = get_local_id(0), key = shared[me] = keys[get_global_id(0)], rank = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint other = 0; other < get_local_size(0); other++)
        rank += shared[other] < key || (shared[other] == key && other < me);
    sorted[get_group_id(0) * get_local_size(0) + rank] = key;
}
