// Every pair of edge values, where the divisor is the same for a whole row. Dividing by zero leaves the dividend.
//! let edges = [0, 1, 2, 3, 7, 641, 65535, 65536, 2 ** 30 + 1, 2 ** 31 - 1, 2 ** 31, 2 ** 31 + 1, 3 * 2 ** 30, 2 ** 32 - 7, 2 ** 32 - 2, 2 ** 32 - 1]
//! let def signed(x): return x - (x >> 31 << 32)
//! let def quotient(x, y): return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) if y else x
//! let def both(x, y): return [quotient(x, y) % 2 ** 32, (x - quotient(x, y) * (y or 1)) % 2 ** 32]
//! global 16 16
//! local 16 1
//! buffer values uint edges
//! buffer out uint [0] * 1024
//! expect out [r for y in edges for x in edges for r in both(x, y) + both(signed(x), signed(y))]
kernel void k(global const uint *values, global uint4 *out)
{
    uint x = values[get_global_id(0)], y = values[get_global_id(1)];
    out[get_global_id(1) * 16 + get_global_id(0)] = (uint4)(x / y, x % y, (int)x / (int)y, (int)x % (int)y);
}
