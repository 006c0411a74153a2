// LOWER: hot usable=64,1
// CHECK: plan: 16x4,row, because it costs least
// CHECK: 16x2,row {{.*}} loses on stalls
// CHECK: 16x1,row {{.*}} loses on stalls
// CHECK: 1x1,row ruled out
// CHECK-LABEL: after widen
// CHECK-LABEL: after merge
// CHECK-COUNT-4: phi <16 x float>
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = in[i];
    for (int step = 0; step < n; step++)
        x = x * x + 0.5f;
    out[i] = x;
}
