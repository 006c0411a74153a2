// A copy does not wait for the stores to its source.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int tile[16];
    tile[get_local_id(0)] = 3; //! reports race
    event_t done = async_work_group_copy(out + 16 * get_group_id(0), tile, 16, 0); //! reports race asynchronous copy's read
    wait_group_events(1, &done);
}
