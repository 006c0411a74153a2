// The last sub-group has four work-items, so its last one's neighbour is missing.
//! options -cl-std=CL3.0
//! global 20
//! local 20
//! buffer out int [0] * 20
//! prints ""
kernel void k(global int *out)
{
    out[get_global_id(0)] = sub_group_rotate((int)get_global_id(0), 1); //! reports uninitialized work-item (19)
}
