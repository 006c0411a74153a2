// Neighbours share a word of the bitmap, and all lanes share `last` and `owner`. None of these needs a turn for each lane.
// LOWER:
// CHECK-NOT: per-lane escape
// CHECK-LABEL: after widen
// CHECK: atomicrmw {{.*}}or
// CHECK: atomicrmw {{.*}}xchg
// CHECK: load atomic
// CHECK: cmpxchg
// CHECK-LABEL: after registers
// CHECK-NOT: per-lane escape
kernel void k(global uint *bitmap, global uint *last, global uint *owner, global uint *out)
{
    uint i = get_global_id(0);
    out[i] = atomic_or(bitmap + i / 32, 1 << i % 32) + atomic_xchg(last, i) + atomic_cmpxchg(owner, 0, i);
}
