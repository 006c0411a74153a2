// What a gang read from a collective's cell is its own, although every gang read the same address.
//! options -cl-std=CL3.0
//! global 70
//! local 70
//! buffer out int [0] * 70
//! expect out [i * (i - 1) // 2 + 69 for i in range(70)]
kernel void k(global int *out)
{
    int id = get_local_id(0), before = work_group_scan_exclusive_add(id);
    out[id] = before + work_group_reduce_max(id);
}
