// LOWER: hot local=4,8,1 usable=4,8
// CHECK: plan: 16x2,flat, because it costs least
// CHECK: 16x4,flat ruled out: it may not divide the group
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int step = 0; step < n; step++)
        x = x * x + 0.5f;
    out[i] = x;
}
