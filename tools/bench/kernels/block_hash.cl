// The compression function of SHA-256 on one block for each work-item, with given constants.
//! global 131072
//! in uint 2097152 0 4294967296
//! in uint 72 0 4294967296
//! out uint 1048576
#define RIGHT(x, bits) rotate(x, 32u - bits)

kernel void k(global const uint *blocks, constant uint *constants, global uint *digests)
{
    size_t id = get_global_id(0);
    uint w[64], s[8];
    for (int i = 0; i < 16; i++)
        w[i] = blocks[16 * id + i];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (RIGHT(w[i - 15], 7) ^ RIGHT(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (RIGHT(w[i - 2], 17) ^ RIGHT(w[i - 2], 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < 8; i++)
        s[i] = constants[64 + i];
    for (int i = 0; i < 64; i++) {
        uint first = s[7] + (RIGHT(s[4], 6) ^ RIGHT(s[4], 11) ^ RIGHT(s[4], 25)) + bitselect(s[6], s[5], s[4]) +
                     constants[i] + w[i];
        uint second = (RIGHT(s[0], 2) ^ RIGHT(s[0], 13) ^ RIGHT(s[0], 22)) + bitselect(s[0], s[1], s[0] ^ s[2]);
        for (int j = 7; j > 0; j--)
            s[j] = s[j - 1];
        s[4] += first;
        s[0] = first + second;
    }
    for (int i = 0; i < 8; i++)
        digests[8 * id + i] = s[i] + constants[64 + i];
}
