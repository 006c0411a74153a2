// A real just below zero becomes 0, but -1 fits no unsigned type.
//! buffer in float [-0.9, 255.9, -1]
//! buffer out uint [0] * 3
//! expect out [0, 255, None]
kernel void k(global float *in, global uint *out)
{
    out[0] = (uint)in[0];
    out[1] = (uchar)in[1];
    out[2] = (uint)in[2]; //! reports arithmetic an integer type that cannot hold it
}
