// LOWER: hot usable=64,1
// CHECK: plan: 16x1,row, because it costs least
// CHECK: 16x2,row {{.*}} loses on memory
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = 0;
    for (int j = 0; j < n; j++)
        x = x * x + in[1024 * i + j];
    out[i] = x;
}
