// LOWER: hot usable=64,1 step=vector/plan-bodies
// Each run of 32 work-items serves one row, and so reads neighbouring elements of it.
// CHECK: plan: 16x
// CHECK: load: consecutive if its guard passes
kernel void k(global float *sums, global const int *starts, global const float *values)
{
    int row = get_global_id(0) / 32;
    float sum = 0;
    for (int i = starts[row] + get_global_id(0) % 32; i < starts[row + 1]; i += 32)
        sum += values[i];
    sums[get_global_id(0)] = sum;
}
