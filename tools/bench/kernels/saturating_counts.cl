// Counts words in a sketch of four-bit counters, which stop at 15. Each update is a compare-and-swap loop.
//! global 262144
//! in uint 262144 0 4294967296
//! out uint 262144
kernel void k(global const uint *words, volatile global uint *counters)
{
    uint hash = words[get_global_id(0)];
    for (int row = 0; row < 2; row++) {
        hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
        volatile global uint *cell = counters + (row << 17 | hash >> 15);
        uint shift = 4 * (hash & 7), seen = *cell, expected;
        do {
            expected = seen;
            seen = atomic_cmpxchg(cell, expected, expected + ((uint)((expected >> shift & 15) != 15) << shift));
        } while (seen != expected);
    }
}
