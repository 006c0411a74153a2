// Sums take the documented order, in rows that do not fill a vector. Extremes ignore a NaN.
//! let values = [(-1) ** i * 1.1 ** (i * 7 % 90) for i in range(63)]
//! let def running(terms): return list(itertools.accumulate(terms))
//! let def tree(parts): return parts[0] if len(parts) == 1 else tree([a + b for a, b in zip(parts, parts[len(parts) // 2:])])
//! let total = tree([running(values[i::16])[-1] for i in range(16)])
//! global 21 3
//! local 21 3
//! options -cl-std=CL3.0
//! buffer data double values
//! buffer out double [0] * 252
//! expect out [r for i in range(63) for r in (total, running(values)[i], min(values[1:]), max([-math.inf] + values[1:i]))]
kernel void k(global const double *data, global double4 *out)
{
    size_t i = get_local_linear_id();
    double x = data[i], y = i ? x : NAN;
    out[i].x = work_group_reduce_add(x);
    out[i].y = work_group_scan_inclusive_add(x);
    out[i].z = work_group_reduce_min(y);
    out[i].w = work_group_scan_exclusive_max(y);
}
