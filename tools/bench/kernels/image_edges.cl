// Sobel's gradient of an image's brightness, and its direction, into a buffer.
//! global 1024 768
//! local 16 8
//! image 1024 768
//! out float 1572864
//! tolerance 1e-3
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

float brightness(read_only image2d_t picture, int x, int y)
{
    return dot(read_imagef(picture, nearest, (int2)(x, y)).xyz, (float3)(0.3f, 0.6f, 0.1f));
}

kernel void k(read_only image2d_t picture, global float2 *edges)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 slope = 0;
    for (int i = -1; i <= 1; i++) {
        float weight = i ? 1 : 2;
        slope.x += weight * (brightness(picture, x + 1, y + i) - brightness(picture, x - 1, y + i));
        slope.y += weight * (brightness(picture, x + i, y + 1) - brightness(picture, x + i, y - 1));
    }
    edges[y * get_global_size(0) + x] = (float2)(length(slope), atan2(slope.y, fabs(slope.x) + 0.1f));
}
