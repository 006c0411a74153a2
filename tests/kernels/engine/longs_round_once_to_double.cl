// Ties, their neighbours and the ends of the range, signed and not.
//! let edges = [0, 1, 2 ** 32 - 1, 2 ** 32, 2 ** 53 + 1, 2 ** 53 + 3, 2 ** 62 + 512, 2 ** 62 + 513, 2 ** 63 - 1, 2 ** 63, 2 ** 63 + 1024, 2 ** 63 + 1025, 2 ** 64 - 2 ** 53 - 1, 2 ** 64 - 2 ** 32, 2 ** 64 - 2, 2 ** 64 - 1]
//! global 16
//! local 16
//! buffer values ulong edges
//! buffer out double [0] * 32
//! expect out [float(x) for x in edges] + [float(x - (x >> 63 << 64)) for x in edges]
kernel void k(global const ulong *values, global double *out)
{
    size_t i = get_local_id(0);
    out[i] = values[i];
    out[16 + i] = (long)values[i];
}
