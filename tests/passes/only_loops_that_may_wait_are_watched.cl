// LOWER:
// The outer loop ends whatever the atomics give, so only the inner one is watched. The kernel stays wide.
// CHECK-NOT: one work-item at a time
// CHECK-LABEL: after watch-loops
// CHECK: call i32 @__scl_spin.lanes(
// CHECK-NOT: call i32 @__scl_spin
// CHECK-LABEL: after order-accumulations
// CHECK-LABEL: after merge
// CHECK: fmul <16 x float>
kernel void k(global float *sums, global const int *counts)
{
    float term = get_global_id(0);
    for (int i = 0; i < counts[get_global_id(0)]; i++) {
        term *= 0.3f;
        for (float left = term; left != 0;)
            left = atomic_xchg(sums + i, atomic_xchg(sums + i, 0.0f) + left);
    }
}
