// Only the fourth component of a vector of three is padding.
//! buffer out float [0] * 4
//! prints ""
kernel void k(global float3 *out)
{
    local float3 point;
    point.xy = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out, &point, 1, 0); //! reports uninitialized 'point'
    wait_group_events(1, &copied);
}
