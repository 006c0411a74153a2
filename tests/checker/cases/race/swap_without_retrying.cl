// With no loop around it, a compare-and-swap from a plain read loses updates.
//! global 32
//! local 16
//! buffer total int [0]
//! prints ""
kernel void k(global int *total)
{
    int old = *total; //! reports race
    atomic_cmpxchg(total, old, old + 1); //! reports race
}
