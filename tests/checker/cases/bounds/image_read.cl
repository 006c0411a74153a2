// Without a sampler there is no border to read.
//! global 5 4
//! image picture 2d R FLOAT 4x4 range(16)
//! buffer out float [0] * 20
//! prints ""
kernel void k(read_only image2d_t picture, global float *out)
{
    int2 at = {get_global_id(0), get_global_id(1)};
    out[at.y * 5 + at.x] = read_imagef(picture, at).x; //! reports bounds the texel is (4, 0), of 4 x 4
}
