// LOWER: hot
// CHECK-LABEL: after unroll
// CHECK-NOT: alloca
// CHECK-LABEL: after list-candidates
kernel void k(global uint *data, int rounds)
{
    uint state[40];
    for (int i = 0; i < 40; i++)
        state[i] = data[get_global_id(0)] + i;
    for (int round = 0; round < rounds; round++)
        for (int i = 1; i < 40; i++)
            state[i] = min(state[i] * 5 + 1, rotate(state[i - 1], 7u) ^ state[i]) + (state[i - 1] >> 3) * round;
    data[get_global_id(0)] = state[39];
}
