// A vector is indexed past its last component.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    int me = get_local_id(0);
    int4 v = (int4)(1, 2, 3, 4);
    out[get_global_id(0)] = v[me]; //! reports bounds past the end of 'v'
}
