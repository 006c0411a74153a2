// Ten rounds in the manner of AES, each of sixteen look-ups in a table in local memory.
//! global 131072
//! local 256
//! in uint 524288 0 4294967296
//! in uint 256 0 4294967296
//! in uint 40 0 4294967296
//! out uint 524288
#define COLUMN(a, b, c, d)                                                                                             \
    (table[a & 255] ^ rotate(table[b >> 8 & 255], 8u) ^ rotate(table[c >> 16 & 255], 16u) ^ rotate(table[d >> 24], 24u))

kernel void k(global const uint4 *plain, global const uint *entries, constant uint4 *keys, global uint4 *secret)
{
    local uint table[256];
    table[get_local_id(0)] = entries[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 s = plain[get_global_id(0)];
    for (int round = 0; round < 10; round++)
        s = keys[round] ^ (uint4)(COLUMN(s.x, s.y, s.z, s.w), COLUMN(s.y, s.z, s.w, s.x), COLUMN(s.z, s.w, s.x, s.y),
                                  COLUMN(s.w, s.x, s.y, s.z));
    secret[get_global_id(0)] = s;
}
