// The nearest texel is inside, but the filter blends in the next.
//! image picture 2d RGBA UNORM_INT8 2x1 [1] * 8
//! sampler NORMALIZED NONE LINEAR
//! buffer out float [0] * 2
//! prints ""
kernel void k(read_only image2d_t picture, sampler_t sampler, global float *out)
{
    out[0] = read_imagef(picture, sampler, (float2)(0.75f, 0.5f)).x;
    out[1] = read_imagef(picture, sampler, (float2)(0.9f, 0.5f)).x; //! reports bounds the texel is (2, 0), of 2 x 1
}
