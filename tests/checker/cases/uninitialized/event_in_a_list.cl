// The copy whose event is waited for was never started.
//! global 4
//! local 4
//! buffer from int [0]
//! prints ""
kernel void k(global int *from)
{
    local int tile[1];
    event_t copy;
    if (*from)
        copy = async_work_group_copy(tile, from, 1, 0);
    wait_group_events(1, &copy); //! reports uninitialized from 'copy' is waited for as an event
}
