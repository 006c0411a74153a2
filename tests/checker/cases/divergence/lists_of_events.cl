// The lists are equally long, but hold different events.
//! global 4
//! local 4
//! buffer from int range(2)
//! prints ""
kernel void k(global int *from)
{
    local int tile[2];
    event_t first = async_work_group_copy(tile, from, 1, 0), second = async_work_group_copy(tile + 1, from, 1, 0);
    event_t list[2] = {first, get_local_id(0) ? second : first};
    wait_group_events(2, list); //! reports divergence is not given the same arguments
}
