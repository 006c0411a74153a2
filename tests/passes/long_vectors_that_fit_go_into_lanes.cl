// LOWER: avx2
// Whole, four work-items would be four chains. In lanes, each of the eight components is one.
// CHECK-LABEL: after merge
// CHECK-COUNT-96: call <8 x float> @llvm.fma.v8f32
// CHECK-NOT: call <8 x float> @llvm.fma.v8f32
// CHECK-LABEL: after divisions
#define FOUR_STEPS (x = fma(y, x, y), y = fma(x, y, x), x = fma(y, x, y), y = fma(x, y, x))

kernel void k(global float *sums, float8 x, int steps)
{
    float8 y = get_global_id(0);
    for (int i = 0; i < steps; i++) {
        FOUR_STEPS;
        FOUR_STEPS;
        FOUR_STEPS;
    }
    sums[get_global_id(0)] = y.s0 + y.s1 + y.s2 + y.s3 + y.s4 + y.s5 + y.s6 + y.s7;
}
