// Smooths an image with weights that fall with the difference in colour.
//! global 512 384
//! image 512 384
//! out float 786432
//! int 2
//! tolerance 1e-3
kernel void k(read_only image2d_t picture, global float4 *smooth, int radius)
{
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = read_imagef(picture, nearest, at), sum = 0;
    float total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float4 colour = read_imagef(picture, nearest, at + (int2)(dx, dy)), change = colour - centre;
            float weight = exp(-0.1f * (dx * dx + dy * dy) - 4 * dot(change, change));
            sum += weight * colour;
            total += weight;
        }
    smooth[at.y * get_global_size(0) + at.x] = sum / total;
}
