// LOWER: cl2
// Only the last two loops can go on for ever while no other work-item runs.
// CHECK-LABEL: after watch-loops
// CHECK-NOT: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK-NOT: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK-NOT: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK-NOT: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK-NOT: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK: call i32 @__scl_spin
// CHECK: cmpxchg
// CHECK: call i32 @__scl_spin
// CHECK-LABEL: after order-accumulations
kernel void k(volatile global uint *words, volatile global atomic_uint *atomics, float term)
{
    volatile global uint *p = words + get_global_id(0);
    uint seen = *p, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(p, expected, as_uint(as_float(expected) + term));
    } while (seen != expected);

    do
        expected = *p;
    while (atomic_cmpxchg(p, expected, expected * 3) != expected);

    while (!atomic_compare_exchange_weak_explicit(atomics, &seen, seen * 5, memory_order_relaxed, memory_order_relaxed,
                                                  memory_scope_work_group)) {}

    union {
        uint2 words;
        float2 reals;
    } pair = {.reals = *(volatile global float2 *)words}, old;
    do {
        old = pair;
        pair.words.x = atomic_cmpxchg(p, old.words.x, as_uint(old.reals.x + old.reals.y));
    } while (pair.words.x != old.words.x);

    while (atomic_cmpxchg(p, 0, 1) != 0) {}

    do {
        expected = seen;
        seen = atomic_cmpxchg(p, expected, expected | 1);
    } while (seen != expected || seen & 1);
}
