// Without a local size, a kernel runs in groups of its required size.
//! global 12 4
//! buffer out int [0] * 48
//! expect out [23] * 48
kernel __attribute__((reqd_work_group_size(3, 2, 1))) void k(global int *out)
{
    out[get_global_id(1) * 12 + get_global_id(0)] = get_local_size(0) + 10 * get_local_size(1);
}
