// LOWER: local=16,1,1 step=vector/widen
// Nine strides would be nine patterns. The fourth takes any pointer.
// CHECK-COUNT-4: define internal {{.*}} @cl.mix.gang
// CHECK-NOT: define internal {{.*}} @cl.mix.gang
#define TEN(step) step step step step step step step step step step
__attribute__((noinline)) void mix(global uint *p)
{
    TEN(*p = *p * *p + 1;)
}

kernel void k(global uint *data)
{
    size_t i = get_global_id(0);
    mix(data + i), mix(data + 2 * i), mix(data + 3 * i), mix(data + 4 * i), mix(data + 5 * i);
    mix(data + 6 * i), mix(data + 7 * i), mix(data + 8 * i), mix(data + 9 * i);
}
