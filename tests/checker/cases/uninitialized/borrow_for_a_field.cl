// Taking the unset byte away may borrow from the next.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    uint fresh;
    *out = (256 - (fresh >> 24)) >> 8; //! reports uninitialized 'fresh'
}
