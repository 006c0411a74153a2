// LOWER: usable=64,1
// CHECK: plan: 16x2,row, because it costs least
// CHECK: 16x4,row ruled out: it would take too long to compile
#define FOUR(step) step step step step

kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int step = 0; step < n; step++) {
        FOUR(FOUR(FOUR(x = x * x + 0.5f; x = x * x - 1;)))
    }
    out[i] = x;
}
