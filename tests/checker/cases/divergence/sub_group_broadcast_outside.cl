// The source lies past the sub-group's end.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0)] = sub_group_broadcast(5, get_sub_group_size()); //! reports divergence does not have
}
