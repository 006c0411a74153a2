// LOWER: hot usable=64,1
// CHECK: plan: 16x4,row
// CHECK: 16x1,row {{.*}} loses on work
#define FOUR(step) step step step step

kernel void k(global float *out, float x)
{
    FOUR(FOUR(x = x * x + 0.5f; x = x * x - 1;))
    out[get_global_id(0)] = x;
}
