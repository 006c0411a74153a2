// LOWER:
// CHECK: per-lane escape for an atomic operation
// CHECK-LABEL: after widen (
// CHECK: {{^lane:}}
// CHECK: atomicrmw add
// CHECK-LABEL: after registers
kernel void k(global int *bins, global const uchar *values)
{
    atomic_inc(bins + values[get_global_id(0)]);
}
