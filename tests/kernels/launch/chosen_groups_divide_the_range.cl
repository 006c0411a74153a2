// Without a local size, a kernel that can observe its groups gets groups that are all alike.
//! global 1009
//! buffer out int [0] * 1009
//! expect out [1] * 1009
//! again
//! global 240 35
//! buffer out int [0] * 240 * 35
//! expect out [1] * 240 * 35
kernel void k(global int *out)
{
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] +=
        get_local_size(0) * get_num_groups(0) == get_global_size(0) &&
        get_local_size(1) * get_num_groups(1) == get_global_size(1);
}
