// vloada_half4 needs the alignment of all four halves.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! buffer in half [0] * 8
//! prints ""
kernel void k(global float *out, global half *in)
{
    out[get_global_id(0)] = vloada_half4(0, in + 1).x; //! reports alignment not a multiple of 8
}
