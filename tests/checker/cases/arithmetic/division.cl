// A count can be zero.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0)] = 100 / (int)(get_global_id(0) % 8); //! reports arithmetic integer division by zero
}
