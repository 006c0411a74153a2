// LOWER:
// CHECK-LABEL: after registers
// CHECK: scattered:
// CHECK-NOT: masked.scatter.v16f32
// CHECK: masked.scatter.v16i64
// CHECK-NOT: masked.scatter.v16f32
// CHECK-LABEL: after make-group
kernel void k(global float2 *out, int span)
{
    int i = get_global_id(0), j = i & (span - 1);
    out[2 * (i - j) + j] = (float2)(i, j);
}
