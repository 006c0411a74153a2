// A store by index leaves its vector, though not its buffer.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 128
//! prints ""
kernel void k(global int4 *out)
{
    out[get_global_id(0)][get_global_id(0) == 3 ? 4 : 0] = 1; //! reports bounds the index is 4, of 4
}
