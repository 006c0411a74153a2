// Only normalised coordinates can repeat.
//! image picture 2d RGBA UNORM_INT8 1x1 [1] * 4
//! buffer out float [0]
//! prints ""
constant sampler_t tiling = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
kernel void k(read_only image2d_t picture, global float *out)
{
    *out = read_imagef(picture, tiling, (float2)0.5f).x; //! reports access a sampler that repeats
}
