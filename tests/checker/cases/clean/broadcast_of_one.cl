// Only the source of a broadcast needs a value.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [6] * 32
kernel void k(global int *out)
{
    int a, b;
    if (get_local_id(0) == 0)
        a = b = 3;
    out[get_global_id(0)] = work_group_broadcast(a, 0) + sub_group_broadcast(b, 0);
}
