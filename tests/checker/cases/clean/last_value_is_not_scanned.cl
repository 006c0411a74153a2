// No exclusive scan needs the last work-item's value, nor does a count of earlier votes.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [2 * (i % 16) + 3 for i in range(32)]
kernel void k(global int *out)
{
    int me = get_local_id(0), x;
    float y;
    if (me < 15)
        y = x = 1;
    int sum = work_group_scan_exclusive_add(x) + sub_group_ballot_exclusive_scan(sub_group_ballot(x));
    sum += (sub_group_scan_exclusive_min(x) > 0) + (work_group_scan_exclusive_max(y) < 2);
    out[get_global_id(0)] = sum + (work_group_scan_exclusive_min(y) > 0);
}
