// LOWER:
// CHECK: one work-item at a time, because its private memory is large
// CHECK: plan: 1x1,row, because its private memory is large
kernel void k(global float *out, global const float *in, int n)
{
    float table[100000];
    for (int j = 0; j < n; j++)
        table[j] = in[j];
    out[get_global_id(0)] = table[get_global_id(0)];
}
