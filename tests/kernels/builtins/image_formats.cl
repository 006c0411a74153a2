// Channels are reordered, scaled, rounded and saturated. A read outside gives the border, and a write there is dropped.
//! global 3
//! image from 2d BGRA UNORM_INT8 2x1 [255, 0, 51, 102, 1, 2, 3, 4]
//! image to 3d RGBA HALF_FLOAT 3x1x2 [7] * 24
//! expect to [[7] * 12, 0.2, 0, 1, 0.4, 3 / 255, 2 / 255, 1 / 255, 4 / 255, 0, 0, 0, 0]
//! again
//! global 3
//! image from 2d RGBA FLOAT 2x1 [2, 0.5, nan, 0, -1, 1 / 63, 1, 0]
//! image to 3d RGB UNORM_SHORT_565 2x1x2 [7] * 4
//! expect to [7, 7, 31 << 11 | 32 << 5, 1 << 5 | 31]
//! again
//! global 3
//! image from 2d LUMINANCE SNORM_INT8 2x1 [-128, 127]
//! image to 3d RA SNORM_INT16 3x1x2 [7] * 12
//! expect to [[7] * 6, -32767, 32767, 32767, 32767, 0, 32767]
//! again
//! kernel integers
//! global 2
//! image from 1d_array RG SIGNED_INT16 1x2 [-300, 5, 300, -5]
//! image to 1d ARGB SIGNED_INT8 2 [0] * 8
//! expect to [2, -128, 5, 0, 2, 127, -5, 0]
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

kernel void k(read_only image2d_t from, write_only image3d_t to)
{
    int x = get_global_id(0);
    write_imagef(to, (int4)(x, 0, 1, 0), read_imagef(from, (int2)(x, 0)));
}

kernel void integers(read_only image1d_array_t from, write_only image1d_t to)
{
    int layer = get_global_id(0);
    write_imagei(to, layer, read_imagei(from, (int2)(0, layer)) * (int4)(1, 1, 1, get_image_array_size(from)));
}
