// LOWER: sse2 scalar
// CHECK-LABEL: after retarget
// CHECK: call float @llvm.fmuladd
// CHECK-LABEL: after floating-point
// CHECK-NOT: call {{.*}}@llvm.fm
// CHECK: fmul float
// CHECK: fadd float
// CHECK-LABEL: after division
kernel void k(global float *x)
{
    x[0] = x[1] * x[2] + x[3];
}
