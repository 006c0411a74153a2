// The zero that a suppressed read gives makes a bad index, which is no second bug.
//! global 32
//! local 16
//! buffer ranks int [1] * 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *ranks, global int *out)
{
    int rank = ranks[get_global_id(0)]; //! reports bounds past the end of 'ranks'
    out[get_global_id(0)] = ranks[rank - 1];
}
