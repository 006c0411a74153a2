// LOWER: hot usable=64,1
// CHECK: plan: 16x1,row, because it costs least
#define FOUR(step) step step step step

kernel void k(global uint *out, global const uint *table, int n)
{
    size_t i = get_global_id(0);
    uint x = out[i];
    for (int step = 0; step < n; step++) {
        FOUR(FOUR(x += table[x & 1023];))
    }
    out[i] = x;
}
