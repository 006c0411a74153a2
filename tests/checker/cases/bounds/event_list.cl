// More events are waited for than the list has.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int tile[16];
    event_t events[1] = {async_work_group_copy(tile, out, 16, 0)};
    wait_group_events(2, events); //! reports bounds past the end of 'events'
}
