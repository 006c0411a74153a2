// LOWER: hot usable=64,1
// Four vectors would stall as long as two.
// CHECK: plan: 16x2,row, because it costs least
// CHECK: 16x4,row {{.*}} loses on code
#define FOUR(step) step step step step

kernel void k(global float *out, global const float *in, int n)
{
    for (int j = 0; j < n; j++) {
        int at = j * n + get_global_id(0);
        float x = 0;
        FOUR(FOUR(x = x * 2 + in[at += n];))
        out[at] = x;
    }
}
