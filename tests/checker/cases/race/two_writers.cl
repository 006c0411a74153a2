// Neighbours write different values to one element.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0) / 2] = get_global_id(0); //! reports race write of 'out' races with a write
}
