// Every pair of edge values, where the divisor is the same for a whole row; and constant divisors.
//! let edges = [1, 2, 3, 7, 2 ** 31 - 1, 2 ** 32 - 1, 2 ** 32, 2 ** 32 + 1, 10 ** 18, 2 ** 63 - 1, 2 ** 63, 2 ** 63 + 1, 3 * 2 ** 62, 2 ** 64 - 7, 2 ** 64 - 2, 2 ** 64 - 1]
//! let def signed(x): return x - (x >> 63 << 64)
//! let def quotient(x, y): return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
//! let def both(x, y): return [quotient(x, y) % 2 ** 64, (x - quotient(x, y) * y) % 2 ** 64]
//! let def row(x, y): return both(x, y) + both(signed(x), signed(y)) + both(x, 2 ** 31 - 1) + both(signed(x), -1000)
//! global 16 16
//! local 16 1
//! buffer values ulong edges
//! buffer out ulong [0] * 2048
//! expect out [r for y in edges for x in edges for r in row(x, y)]
kernel void k(global const ulong *values, global ulong *out)
{
    ulong x = values[get_global_id(0)], y = values[get_global_id(1)];
    out += 8 * (get_global_id(1) * 16 + get_global_id(0));
    out[0] = x / y, out[1] = x % y, out[2] = (long)x / (long)y, out[3] = (long)x % (long)y;
    out[4] = x / 0x7fffffff, out[5] = x % 0x7fffffff, out[6] = (long)x / -1000, out[7] = (long)x % -1000;
}
