// Products, bitwise and logical collectives. Floats multiply in the order of the work-items.
//! let values = [random.getrandbits(32) | 0x01010101 for _ in range(37)]
//! let def scan(f, start, items): return list(itertools.accumulate(items, f, initial=start))
//! options -cl-std=CL3.0
//! global 37
//! local 37
//! buffer in uint values
//! buffer out uint [0] * 37 * 8
//! buffer reals float [1 + i / 10 for i in range(37)]
//! expect out zip(scan(int.__mul__, 1, values), scan(int.__and__, -1, values), scan(int.__or__, 0, values)[1:],
//!                [scan(int.__xor__, 0, values)[-1]] * 37, [i < 6 for i in range(37)], [i >= 5 for i in range(37)],
//!                [i % 2 == 0 for i in range(37)], [0] * 37)
//! expect reals scan(lambda a, b: f32(a * b), 1, reals)[1:]
kernel void k(global uint *in, global uint8 *out, global float *reals)
{
    int i = get_local_id(0);
    uint x = in[i];
    out[i] = (uint8)(work_group_scan_exclusive_mul(x), work_group_scan_exclusive_and(x), work_group_scan_inclusive_or(x),
                     work_group_reduce_xor(x), work_group_scan_exclusive_logical_and(i - 5),
                     work_group_scan_inclusive_logical_or(i == 5 ? -8 : 0), work_group_scan_inclusive_logical_xor(i + 1),
                     work_group_reduce_logical_and(i - 36));
    reals[i] = work_group_scan_inclusive_mul(reals[i]);
}
