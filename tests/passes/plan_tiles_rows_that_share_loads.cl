// LOWER: hot usable=64,8
// CHECK: plan: 16x4,tile, because it costs least
// CHECK: 16x4,row {{.*}} loses on work
kernel void k(global float *out, global const float *in, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += in[j * n + column] * (row + j);
    out[row * n + column] = sum;
}
