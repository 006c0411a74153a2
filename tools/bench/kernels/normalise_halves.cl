// Scales each row of 64 halves by its root mean square, and stores halves again.
//! global 65536
//! in half 4194304 -2 2
//! in half 64 0.5 1.5
//! out half 4194304
//! tolerance 4e-3
kernel void k(global const half *in, global const half *gains, global half *out)
{
    size_t row = 16 * get_global_id(0);
    float sum = 0;
    for (int i = 0; i < 16; i++) {
        float4 x = vload_half4(row + i, in);
        sum += dot(x, x);
    }
    float scale = rsqrt(sum / 64 + 1e-5f);
    for (int i = 0; i < 16; i++)
        vstore_half4(vload_half4(row + i, in) * scale * vload_half4(i, gains), row + i, out);
}
