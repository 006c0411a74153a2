// The lanes that take part must still name one source.
//! options -cl-std=CL3.0
//! global 16
//! local 16
//! buffer out int [0] * 16
//! prints ""
kernel void k(global int *out)
{
    int me = get_sub_group_local_id();
    if (me > 3)
        out[me] = sub_group_non_uniform_broadcast(me, me | 1); //! reports divergence not given the same source
}
