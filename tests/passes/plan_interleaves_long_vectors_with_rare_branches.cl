// LOWER: hot joined-items local=16,1,1 usable=16,1 step=vector/widen
// CHECK: plan: 1x8,row, because its long vectors stay whole
// CHECK-NOT: call void @__scl_barrier
#define TEN(step) step step step step step step step step step step
kernel void k(global const uint *keys, constant uint16 *words, global uint *found, int count)
{
    uint key = keys[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < count; i++) {
        uint16 a = words[i] | key, b = a;
        TEN(TEN(a = rotate(a + b, 7u) ^ b; b += a;))
        if (any(a == 0))
            found[atomic_inc(found) + 1] = key;
    }
}
