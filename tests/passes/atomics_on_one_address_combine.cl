// LOWER:
// CHECK-NOT: per-lane escape
// CHECK-LABEL: after merge
// CHECK: llvm.vector.reduce.add.v16i32
// CHECK: atomicrmw add
// CHECK-NOT: atomicrmw
// CHECK-LABEL: after divisions
kernel void k(global int *total, global int *values)
{
    values[get_global_id(0)] = atomic_add(total, values[get_global_id(0)]);
}
