// All but the last of 300 copies are waited for.
//! global 4
//! local 4
//! buffer from int range(300)
//! buffer out int [0] * 4
//! prints ""
kernel void k(global int *from, global int *out)
{
    local int tile[300];
    event_t events[300];
    for (int i = 0; i < 300; i++)
        events[i] = async_work_group_copy(tile + i, from + i, 1, 0);
    wait_group_events(299, events);
    out[get_global_id(0)] = tile[298];
    out[get_global_id(0)] += tile[299]; //! reports race has not been waited for
}
