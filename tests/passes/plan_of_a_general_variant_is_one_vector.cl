// LOWER:
// CHECK: plan: 16x1,row, because this tier must be quick to make
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int step = 0; step < n; step++)
        x = x * x + 0.5f;
    out[i] = x;
}
