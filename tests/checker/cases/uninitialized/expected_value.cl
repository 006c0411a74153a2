// Nothing says what the compare-and-swap should find.
//! options -cl-std=CL3.0
//! buffer word int [0]
//! prints ""
kernel void k(global atomic_int *word)
{
    int expected;
    atomic_compare_exchange_strong(word, &expected, 1); //! reports uninitialized from 'expected'
}
