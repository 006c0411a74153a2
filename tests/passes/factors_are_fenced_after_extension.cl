// LOWER:
// CHECK-LABEL: after hide-factors
// CHECK-NOT: arithmetic.fence.v16f32
// CHECK: call <16 x double> @llvm.arithmetic.fence.v16f64
// CHECK-NOT: arithmetic.fence.v16f32
// CHECK-LABEL: after export-code
kernel void k(global int *a, global int *b)
{
    int i = get_global_id(0), x = a[i], y = b[i];
    a[i] = (long)x * y >> 20;
    b[i] = (ulong)(uint)x * (uint)y >> 20;
}
