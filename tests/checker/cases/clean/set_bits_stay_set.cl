// Each result depends only on the byte that was set.
//! buffer in uchar [0, 9]
//! buffer out uint [0] * 9
//! expect out [9, 9, 9, 9, 4, 0, 9, 9 << 24, 1]
kernel void k(global uchar *in, global uint *out)
{
    uint fresh[1], word = bitselect(fresh[0], (uint)in[1], 0xffu);
    out[0] = word & 0xff;
    out[1] = rotate(word, 24u) >> 24;
    out[2] = convert_uchar(word);
    out[3] = upsample((ushort)fresh[0], (ushort)in[1]) & 0xffff;
    out[4] = mad24(fresh[0] & 0xff, (uint)in[0], 4u);
    out[5] = in[0] * fresh[0];
    out[6] = word % 256;
    out[7] = word * 0x1000000;
    out[8] = word != 8;
}
