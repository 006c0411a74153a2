// CHECK-LABEL: after merge
// CHECK-NOT: shufflevector <64 x
// CHECK-COUNT-8: call <16 x float> @llvm.fma.v16f32
// CHECK-NOT: call <16 x float> @llvm.fma.v16f32
// CHECK-LABEL: after divisions
kernel void k(global float16 *values, int steps)
{
    float16 x = values[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        x = fma(fma(x, x, x), x, x);
    values[get_global_id(0)] = x;
}
