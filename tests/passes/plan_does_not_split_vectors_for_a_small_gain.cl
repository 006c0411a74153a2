// LOWER: hot usable=64,1 avx2
// A float4 fills half of a register, so lanes would take a few instructions less by the count alone.
// CHECK: plan: 1x1,row, because its long vectors stay whole
// CHECK: 8x1,row {{.*}} loses on work
kernel void k(global float4 *sums, global const float4 *in, float factor, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sums[i] += in[i] * factor;
}
