// Mirrors a picture of three-byte pixels, and mixes each one's channels through a matrix in fixed point.
//! global 1920 1080
//! in uchar 6220800 0 256
//! in int 9 -64 256
//! out uchar 6220800
kernel void k(global const uchar *source, constant int *matrix, global uchar *graded)
{
    int width = get_global_size(0), row = get_global_id(1) * width, x = get_global_id(0);
    int3 colour = convert_int3(vload3(row + width - 1 - x, source));
    int3 mixed = colour.x * vload3(0, matrix) + colour.y * vload3(1, matrix) + colour.z * vload3(2, matrix);
    vstore3(convert_uchar3_sat((mixed + 128) >> 8), row + x, graded);
}
