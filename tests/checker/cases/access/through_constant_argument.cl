// A cast gets a store past the compiler. The buffer's bytes are there, so it is made.
//! buffer table int [1, 2]
//! expect table [1, 5]
kernel void k(constant int *table)
{
    *(global int *)(size_t)(table + 1) = 5; //! reports access which is constant
}
