// A sub-group reduction needs every lane.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    if (get_global_id(0) % 2)
        out[get_global_id(0)] = sub_group_reduce_add(1); //! reports divergence only 8 of the sub-group's 16
}
