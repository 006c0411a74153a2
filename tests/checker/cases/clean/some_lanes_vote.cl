// The non-uniform functions allow any lanes, and a short last group is whole.
//! options -cl-std=CL3.0
//! global 21
//! local 16
//! buffer out int [0] * 21
//! expect out [1608] * 16 + [502] * 5
kernel void k(global int *out)
{
    int odd = 0;
    if (get_global_id(0) % 2)
        odd = sub_group_non_uniform_reduce_add(1);
    out[get_global_id(0)] = sub_group_reduce_max(odd) + work_group_reduce_add(100);
}
