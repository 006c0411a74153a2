// Collectives share one cell, so each must be done with it before the next starts, in a loop too.
//! options -cl-std=CL3.0
//! global 14 3
//! local 7 3
//! buffer out int [0] * 42 * 7
//! buffer data int [random.randrange(-99, 99) for i in range(42)]
//! value rounds int 2
//! expect out [[sum(g), min(g), sum(g[:i]), max(g[:i + 1]), g[2 * 7 + 4], any(x > 96 for x in g), sum(g) * 21]
//!   for g in (data[:21], data[21:]) for i in range(21)]
kernel void k(global int *out, global const int *data, int rounds)
{
    size_t i = get_group_id(0) * 21 + get_local_linear_id();
    int x = data[i];
    out += 7 * i;
    out[0] = work_group_reduce_add(x);
    out[1] = work_group_reduce_min((double)x);
    out[2] = work_group_scan_exclusive_add((float)x);
    out[3] = work_group_scan_inclusive_max((long)x);
    out[4] = work_group_broadcast(x, 4, 2);
    out[5] = work_group_any(x > 96) != 0;
    for (int round = 0; round < rounds; round++)
        x = work_group_reduce_add(x);
    out[6] = x;
}
