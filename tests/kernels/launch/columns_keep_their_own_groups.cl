// Groups that are one work-item wide run side by side. Each rotates its items by its own id, with a barrier a step.
//! global 21 16
//! local 1 8
//! buffer data int range(21 * 16)
//! buffer ids int [0] * 21 * 16
//! scratch 8 * 4
//! expect data [data[(y // 8 * 8 + (y + x % 4 + 1) % 8) * 21 + x] for y in range(16) for x in range(21)]
//! expect ids [x + 100 * (y % 8) + 211000 for y in range(16) for x in range(21)]
kernel void k(global int *data, global int *ids, local int *cells)
{
    local int others[8];
    int me = get_local_id(1), at = get_global_id(1) * 21 + get_global_id(0), value = data[at];
    for (int step = 0; step < get_group_id(0) % 4; step++) {
        cells[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = cells[(me + 1) % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    others[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[at] = others[(me + 1) % 8];
    ids[at] = get_group_id(0) + get_local_id(0) + 100 * me + 1000 * get_local_size(0) + 10000 * get_num_groups(0);
}
