// Each work-item names another source.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0)] = work_group_broadcast(5, get_local_id(0)); //! reports divergence the same arguments
}
