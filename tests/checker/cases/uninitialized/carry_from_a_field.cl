// The unset byte may carry into the next.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    uint fresh;
    *out = ((fresh >> 24) + 1) >> 8; //! reports uninitialized 'fresh'
}
