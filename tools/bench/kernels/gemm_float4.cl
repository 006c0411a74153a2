// A product of matrices in which each work-item keeps a 4x4 block in vectors.
//! global 128 128
//! local 8 8
//! in float 262144 -1 1
//! in float 262144 -1 1
//! out float 262144
//! int 128
//! tolerance 1e-3
kernel void k(global const float4 *a, global const float4 *b, global float4 *c, int quads)
{
    int column = get_global_id(0), row = 4 * get_global_id(1);
    float4 sums[4] = {0, 0, 0, 0};
    for (int i = 0; i < quads; i++) {
        float4 b0 = b[(4 * i + 0) * quads + column], b1 = b[(4 * i + 1) * quads + column];
        float4 b2 = b[(4 * i + 2) * quads + column], b3 = b[(4 * i + 3) * quads + column];
        for (int r = 0; r < 4; r++) {
            float4 along = a[(row + r) * quads + i];
            sums[r] += along.x * b0 + along.y * b1 + along.z * b2 + along.w * b3;
        }
    }
    for (int r = 0; r < 4; r++)
        c[(row + r) * quads + column] = sums[r];
}
