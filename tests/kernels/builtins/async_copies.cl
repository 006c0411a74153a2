// Copies longer than the group, strided either way, and of 3-vectors, which move as 4-vectors.
//! global 5
//! local 5
//! buffer out short [-1] * 4 * 3 * 13
//! buffer data short range(4 * 2 * 13)
//! expect out [[data[8 * i:8 * i + 4], [-1] * 8] for i in range(13)]
kernel void k(global short3 *out, global const short3 *data)
{
    local short3 tile[13];
    prefetch(data, 26);
    event_t event = async_work_group_strided_copy(tile, data, 13, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(out, tile, 13, 3, 0);
    wait_group_events(1, &event);
}
