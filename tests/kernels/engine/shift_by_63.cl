// The sign of a 64-bit index is the same in neighbouring work-items, except where it changes.
//! global 64
//! buffer out long [0] * 64
//! buffer table long [5, 9]
//! expect out [9 + 5 if i < 21 else 5 + 9 * 2 for i in range(64)]
kernel void k(global long *out, global long *table)
{
    long i = (long)get_global_id(0) - 21;
    out[get_global_id(0)] = table[(ulong)i >> 63] + table[1 + (i >> 63)] * (i < 0 ? 1 : 2);
}
