// The inner products of all pairs of 384 signals. Each work-item keeps six by six of them in registers.
//! global 64 64
//! local 16 16
//! in float 196608 -1 1
//! out float 147456
//! int 512
//! tolerance 1e-4
#define SIGNALS 384
#define EACH 6
#define SPAN (16 * EACH)

kernel void k(global const float *samples, global float *products, int length)
{
    local float across[8][SPAN], down[8][SPAN];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * SPAN, top = get_group_id(1) * SPAN;
    float sums[EACH][EACH] = {{0}};
    for (int time = 0; time < length; time += 8) {
        for (int i = 16 * y + x; i < 8 * SPAN; i += 256) {
            across[i / SPAN][i % SPAN] = samples[(time + i / SPAN) * SIGNALS + left + i % SPAN];
            down[i / SPAN][i % SPAN] = samples[(time + i / SPAN) * SIGNALS + top + i % SPAN];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 0; step < 8; step++)
            for (int j = 0; j < EACH; j++)
                for (int i = 0; i < EACH; i++)
                    sums[j][i] += down[step][y + 16 * j] * across[step][x + 16 * i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int j = 0; j < EACH; j++)
        for (int i = 0; i < EACH; i++)
            products[(top + y + 16 * j) * SIGNALS + left + x + 16 * i] = sums[j][i];
}
