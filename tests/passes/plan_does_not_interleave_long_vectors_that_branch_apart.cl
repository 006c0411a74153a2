// LOWER: hot usable=64,1
// CHECK: plan: 1x1,row, because its long vectors stay whole
// CHECK: 1x2,row {{.*}} loses on idle
kernel void k(global float16 *out, global const float16 *in, int n)
{
    size_t i = get_global_id(0);
    float16 sum = 0;
    for (int j = i; j < n; j += get_global_size(0))
        sum += in[j];
    out[i] = sum;
}
