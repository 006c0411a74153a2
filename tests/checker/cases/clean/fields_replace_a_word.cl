// Each word is replaced a byte at a time: by merging with exclusive or, and by adding above a shifted rest.
//! buffer in uint [1, 2, 3, 4]
//! buffer out uint [0] * 3
//! expect out [0x04030201] * 3
kernel void k(global uint *in, global uint *out)
{
    uint kept[1], merged, shifted;
    for (int i = 0; i < 4; i++) {
        kept[0] ^= (kept[0] ^ in[i] << 8 * i) & 0xffu << 8 * i;
        merged = (0xffu << 8 * i & (in[i] << 8 * i ^ merged)) ^ merged;
        shifted = (shifted >> 8) + (in[i] << 24);
    }
    vstore3((uint3)(kept[0], merged, shifted), 0, out);
}
