// With its sign unset, the word may be less than zero.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    int fresh;
    *out = min(fresh & INT_MIN, *out); //! reports uninitialized 'fresh'
}
