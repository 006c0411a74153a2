// The first lane has nobody below it.
//! options -cl-std=CL3.0
//! global 16
//! local 16
//! buffer out int [0] * 16
//! prints ""
kernel void k(global int *out)
{
    int below = sub_group_shuffle_up((int)get_global_id(0), 1);
    out[get_global_id(0)] = below; //! reports uninitialized from a work-item that is not there
}
