// Lays one picture of bytes over another, in 16-bit arithmetic that saturates.
//! global 2097152
//! in uchar 8388608 0 256
//! in uchar 8388608 0 256
//! out uchar 8388608
kernel void k(global const uchar4 *front, global const uchar4 *back, global uchar4 *out)
{
    size_t i = get_global_id(0);
    uchar4 over = front[i];
    ushort4 through = convert_ushort4(back[i]) * (ushort)(255 - over.w) + (ushort)128;
    out[i] = add_sat(over, convert_uchar4((through + (through >> 8)) >> 8));
}
