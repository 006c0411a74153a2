// LOWER: hot usable=64,1
// CHECK: plan: 16x2,row, because it costs least
// CHECK-DAG: 16x1,row {{.*}} loses on stalls
// CHECK-DAG: 16x4,row {{.*}} loses on code
#define FOUR(step) step step step step

kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    float x = in[i];
    FOUR(FOUR(FOUR(x = x * x + 0.5f; x = x * x - 1;)))
    out[i] = x;
}
