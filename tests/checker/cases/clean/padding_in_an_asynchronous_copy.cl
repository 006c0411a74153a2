// A vector of three is copied with its padding.
//! global 2
//! local 2
//! buffer out float [0] * 8
//! expect out [1, 2, 3, None] * 2
kernel void k(global float3 *out)
{
    local float3 points[2];
    for (int i = 0; i < 3; i++)
        points[get_local_id(0)][i] = i + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out, points, 2, 0);
    wait_group_events(1, &copied);
}
