// 2^23 fits in 24 bits only if it is unsigned.
//! buffer data int [2 ** 23, 0, 0, 0]
//! expect data [2 ** 23, 2 ** 24, -2 ** 24, None]
kernel void k(global int *data)
{
    data[1] = mul24((uint)data[0], 2u);
    data[2] = mul24(-data[0], 2);
    data[3] = mad24(2, data[0], 1); //! reports arithmetic mad24 is given a factor
}
