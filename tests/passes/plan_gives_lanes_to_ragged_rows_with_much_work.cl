// LOWER: hot usable=64,1
// CHECK: plan: 16x
// CHECK: 1x1,row {{.*}} loses on {{work|stalls}}
#define FOUR(step) step step step step

kernel void k(global float *out, global const int *starts, global const float *in)
{
    size_t i = get_global_id(0);
    float sum = 0;
    for (int j = starts[i]; j < starts[i + 1]; j++) {
        float x = in[j];
        FOUR(FOUR(x = x * x + 0.5f;))
        sum += x;
    }
    out[i] = sum;
}
