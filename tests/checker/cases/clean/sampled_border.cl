// A sampler that clamps may read outside, and channels that a format lacks may be unset.
//! global 6
//! image source 2d R FLOAT 4x1 range(4)
//! image target 2d R FLOAT 6x1 [0] * 6
//! expect target [0, 0, 1, 2, 3, 3]
kernel void k(read_only image2d_t source, write_only image2d_t target)
{
    float4 color;
    color.x = read_imagef(source, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, (int2)(get_global_id(0) - 1, 0)).x;
    write_imagef(target, (int2)(get_global_id(0), 0), color);
}
