// Clang makes `long long` 128 bits wide, so its division and its conversions are calls.
//! global 40
//! let a = [random.getrandbits(random.choice([20, 64, 100, 127])) * random.choice([1, -1]) for _ in range(39)]
//! let b = [random.getrandbits(random.choice([9, 64, 90])) * random.choice([2, -2]) + 1 for _ in range(39)]
//! let def halves(values): return [[None, None] if v is None else [v, v >> 64] for v in values]
//! let def quotient(x, y): return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
//! let u = lambda v: v % 2 ** 128
//! let reals = [f32(x / 3) for x in a[:36]] + [1e39, -1e39, -0.75, 2.5]
//! let def clamp(v, low, high): return int(min(max(v, low), high))
//! buffer left ulong halves(a + [5])
//! buffer right ulong halves(b + [0])
//! buffer real double reals
//! buffer whole ulong [0] * 40 * 16
//! buffer back double [0] * 40 * 3
//! expect whole [halves(
//!     ([None] * 4 if y == 0 else [quotient(x, y), x - quotient(x, y) * y, u(x) // u(y), u(x) % u(y)]) +
//!     [clamp(r, -2 ** 127, 2 ** 127 - 1), clamp(r, 0, 2 ** 128 - 1), clamp(f32(r), -2 ** 127, 2 ** 127 - 1),
//!      x % 2 ** 64 * 123456789123 % 1000000007]) for x, y, r in zip(a + [5], b + [0], reals)]
//! expect back [[float(x), float(u(x)), f32(x >> 80)] for x in a + [5]]
typedef unsigned long long wide;

kernel void k(global long long *left, global long long *right, global double *real, global wide *whole,
              global double *back)
{
    size_t i = get_global_id(0);
    long long x = left[i], y = right[i];
    whole += 8 * i;
    whole[0] = x / y;
    whole[1] = x % y;
    whole[2] = (wide)x / y;
    whole[3] = (wide)x % y;
    whole[4] = (long long)real[i];
    whole[5] = real[i];
    whole[6] = (long long)(float)real[i];
    whole[7] = (ulong)x * 123456789123ULL % 1000000007ULL;
    back[3 * i] = x;
    back[3 * i + 1] = (wide)x;
    back[3 * i + 2] = (float)(x >> 80);
}
