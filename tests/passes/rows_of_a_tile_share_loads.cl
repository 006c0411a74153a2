// LOWER: hot usable=64,8
// CHECK-LABEL: after registers
// CHECK: define internal i1 @scl.whole_gang
// CHECK: load <16 x float>
// CHECK-NOT: load <16 x float>
// CHECK-COUNT-4: call <16 x float> @llvm.fma
// CHECK-NOT: @llvm.fma.v16f32(<16 x float> %
// CHECK-LABEL: after keep-packed
kernel void k(global float *out, global const float *left, global const float *right, long n)
{
    long x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum = fma(right[i * n + x], left[y * n + i], sum);
    out[y * n + x] = sum;
}
