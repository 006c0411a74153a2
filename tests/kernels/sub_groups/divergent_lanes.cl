// Lanes that took the same path work together, a trip of a loop at a time, and all meet again afterwards.
//! options -cl-std=CL3.0
//! global 32
//! local 32
//! let def peers(i, keep): return [j for j in range(i // 16 * 16, i // 16 * 16 + 16) if keep(j)]
//! buffer sides int [0] * 32
//! buffer trips int [0] * 32
//! buffer after int [0] * 32
//! expect sides [sum(peers(i, lambda j: j % 2 == i % 2)) for i in range(32)]
//! expect trips [sum(len(peers(i, lambda j: t < j % 5 and (j + t) % 2)) for t in range(i % 5) if (i + t) % 2)
//!               for i in range(32)]
//! expect after [16 * 1000 + i for i in range(32)]
kernel void k(global int *sides, global int *trips, global int *after)
{
    int i = get_global_id(0), total = 0;
    if (i % 2)
        sides[i] = sub_group_non_uniform_reduce_add(i);
    else
        sides[i] = sub_group_non_uniform_reduce_add(i);
    for (int trip = 0; trip < i % 5; trip++) {
        if ((i + trip) % 2 == 0)
            continue;
        total += sub_group_non_uniform_reduce_add(1);
    }
    trips[i] = total;
    if (i % 4 == 0)
        sub_group_non_uniform_any(1);
    after[i] = work_group_scan_exclusive_add(1) + sub_group_non_uniform_reduce_add(1000);
}
