// LOWER: hot usable=64,1
// CHECK: plan: 16x2,row, because it costs least
// CHECK: 16x4,row {{.*}} loses on memory
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float table[128], x = 0;
    for (int j = 0; j < n; j++)
        table[j] = in[i] * j;
    for (int j = 0; j < n; j++)
        x = x * table[n - 1 - j] + 1;
    out[i] = x;
}
