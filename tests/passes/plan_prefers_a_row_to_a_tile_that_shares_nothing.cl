// LOWER: hot usable=64,8
// CHECK: plan: 16x4,row
// CHECK: 16x4,tile {{.*}} loses on work
kernel void k(global float *values, int n)
{
    size_t i = get_global_id(0) + n * get_global_id(1);
    float x = values[i];
    for (int step = 0; step < n; step++)
        x = x * x + 0.5f;
    values[i] = x;
}
