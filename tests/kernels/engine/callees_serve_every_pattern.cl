// One function is called with more patterns of shapes than it gets copies, under masks and in a divergent loop.
//! let def stir(a, b, c):
//!         for i in range(20):
//!             a = (a * 3 + b + (c ^ i)) % 2 ** 32
//!         return a + 1 if a & 1 else a
//! let def run(i):
//!         x = stir(1, 2, 3) ^ stir(i, 2, 3) ^ stir(1, i, 3) ^ stir(1, 2, i) ^ stir(2 * i, i, 3) ^ stir(i * i, 2, i)
//!         for trip in range(i % 3):
//!             x = stir(x % 2 ** 32, trip, 5)
//!         return (stir(7, x % 2 ** 32, x % 2 ** 32) if i % 5 else x) % 2 ** 32
//! global 100
//! local 50
//! buffer out uint [0] * 100
//! expect out [run(i) for i in range(100)]
#define STEP(i) a = a * 3 + b + (c ^ (i));
#define FIVE(i) STEP(i) STEP(i + 1) STEP(i + 2) STEP(i + 3) STEP(i + 4)
__attribute__((noinline)) uint stir(uint a, uint b, uint c)
{
    FIVE(0) FIVE(5) FIVE(10) FIVE(15)
    if (a & 1)
        return a + 1;
    return a;
}

kernel void k(global uint *out)
{
    uint i = get_global_id(0);
    uint x = stir(1, 2, 3) ^ stir(i, 2, 3) ^ stir(1, i, 3) ^ stir(1, 2, i) ^ stir(2 * i, i, 3) ^ stir(i * i, 2, i);
    for (uint trip = 0; trip < i % 3; trip++)
        x = stir(x, trip, 5);
    out[i] = i % 5 ? stir(7, x, x) : x;
}
