// The last group copies more than the buffer has left.
//! global 32
//! local 16
//! buffer data int range(30)
//! prints ""
kernel void k(global int *data)
{
    local int tile[16];
    event_t done = async_work_group_copy(tile, data + 16 * get_group_id(0), 16, 0); //! reports bounds past the end of 'data'
    wait_group_events(1, &done);
}
