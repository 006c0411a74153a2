// An unsigned product may wrap round, and a signed one may not.
//! buffer data int [65536, 0, 0]
//! expect data [65536, 0, 0]
kernel void k(global int *data)
{
    data[1] = (uint)data[0] * data[0];
    data[2] = data[0] * data[0]; //! reports arithmetic signed integer overflow
}
