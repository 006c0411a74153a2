// An unset value replaces a component that was unset too.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! flags READ_WRITE
//! buffer out int [0] * 128
//! prints ""
kernel void k(global int4 *out)
{
    int x;
    out[get_global_id(0)].x = x; //! reports uninitialized from 'x' is stored to 'out'
}
