// LOWER:
// CHECK: one work-item at a time, because it may wait
// CHECK-LABEL: after merge
// CHECK-NOT: <16 x
// CHECK-LABEL: after divisions
kernel void k(global int *lock)
{
    while (atomic_cmpxchg(lock, 0, 1))
        ;
    lock[1]++;
    atomic_xchg(lock, 0);
}
