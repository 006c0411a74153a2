// LOWER: hot usable=64,1 avx2
// CHECK: plan: 8x2,row, because it costs least
// CHECK: 8x4,row {{.*}} loses on spills
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float a = in[i], b = a + 1, c = a + 2, d = a + 3;
    for (int step = 0; step < n; step++)
        a = a * b + 1, b = b * c + 1, c = c * d + 1, d = d * a + 1;
    out[i] = a + b + c + d;
}
