// LOWER: hot usable=32,1
// CHECK: plan: 16x2,row, because it costs least
// CHECK: 16x4,row {{.*}} loses on idle
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int step = 0; step < n; step++)
        x = x * x + 0.5f;
    out[i] = x;
}
