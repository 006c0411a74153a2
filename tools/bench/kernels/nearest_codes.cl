// Finds the two codes of 128 bits that differ least from each query, and keeps the best only if it stands out.
//! global 16384
//! local 64
//! in uint 65536 0 2000000000
//! in uint 2048 0 2000000000
//! out int 16384
//! int 512
kernel void k(global const uint4 *queries, global const uint4 *codes, global int *matches, int count)
{
    uint4 query = queries[get_global_id(0)];
    int best = 129, second = 129, match = -1;
    for (int i = 0; i < count; i++) {
        uint4 bits = popcount(query ^ codes[i]);
        int distance = bits.x + bits.y + bits.z + bits.w;
        if (distance < best) {
            second = best;
            best = distance;
            match = i;
        } else if (distance < second) {
            second = distance;
        }
    }
    matches[get_global_id(0)] = 20 * best < 19 * second ? match : -1;
}
