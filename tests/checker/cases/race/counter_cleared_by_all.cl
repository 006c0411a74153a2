// Everybody stores the same zero, but some do so after others have counted.
//! global 16
//! local 16
//! buffer count int [0]
//! prints ""
kernel void k(global int *count)
{
    *count = 0; //! reports race
    atomic_inc(count); //! reports race
}
