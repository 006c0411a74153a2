// The quotient is one more than a long can hold.
//! buffer data long [-2 ** 63, -1]
//! prints ""
kernel void k(global long *data)
{
    data[0] /= data[1]; //! reports arithmetic signed integer overflow
}
