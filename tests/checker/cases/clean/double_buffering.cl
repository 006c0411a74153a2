// One tile is read while the next is still being copied.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! buffer data int range(64)
//! expect out [15 + 31 + 47 + 63] * 32
kernel void k(global int *out, global const int *data)
{
    local int tiles[2][16];
    int sum = 0;
    event_t coming = async_work_group_copy(tiles[0], data, 16, 0);
    for (int i = 0; i < 4; i++) {
        wait_group_events(1, &coming);
        if (i < 3)
            coming = async_work_group_copy(tiles[~i & 1], data + 16 * (i + 1), 16, 0);
        sum += tiles[i & 1][15];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
