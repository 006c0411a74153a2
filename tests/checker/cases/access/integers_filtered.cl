// Integers cannot be blended.
//! image picture 2d RGBA UNSIGNED_INT8 1x1 [1] * 4
//! sampler UNNORMALIZED CLAMP_TO_EDGE LINEAR
//! buffer out int [0]
//! prints ""
kernel void k(read_only image2d_t picture, sampler_t sampler, global int *out)
{
    *out = read_imageui(picture, sampler, (float2)0.5f).x; //! reports access is given a linear sampler
}
