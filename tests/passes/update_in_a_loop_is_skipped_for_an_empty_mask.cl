// The atomic operation keeps the count in memory.
// LOWER: local=16,1,1
// CHECK-LABEL: after widen
// CHECK: atomicrmw
// CHECK: {{^}}active
// CHECK: call {{.*}} @llvm.masked.store
// CHECK-LABEL: after registers
kernel void k(global int *counts, global int *tickets, int n)
{
    size_t i = get_global_id(0);
    for (int trip = 0; trip < n; trip++)
        if (atomic_inc(tickets) < 0)
            counts[i]++;
}
