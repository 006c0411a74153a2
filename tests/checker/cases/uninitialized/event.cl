// A copy joins an event that was never set.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int tile[16];
    event_t done;
    done = async_work_group_copy(tile, out, 16, done); //! reports uninitialized from 'done'
    wait_group_events(1, &done);
}
