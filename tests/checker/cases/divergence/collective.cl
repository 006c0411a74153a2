// A reduction stands inside a guard.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    if (get_global_id(0) < 30)
        out[get_global_id(0)] = work_group_reduce_add(1); //! reports divergence only 14 of the group's 16
}
