// LOWER: hot usable=64,8
// CHECK: plan: 16x2,tile, because it costs least
// CHECK-DAG: 16x2,row {{.*}} loses on idle
// CHECK-DAG: 16x4,tile {{.*}} loses on idle
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0) + n * get_global_id(1);
    float x = in[i];
    while (x < 4)
        x = x * x * x + x * 0.5f + 0.25f;
    out[i] = x;
}
