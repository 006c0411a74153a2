// An empty row has no last index.
//! buffer data int [5, 6, 0, 0]
//! prints ""
kernel void k(global int2 *data)
{
    data[0] = clamp(data[0], 0, data[1].x);
    data[0] = clamp(data[0], 0, data[1].x - 1); //! reports arithmetic a minimum above its maximum
}
