// LOWER: hot large-rows usable=64,8 step=vector/plan-bodies
// CHECK: load: consecutive{{.*}}, with a prefetch
kernel void k(global float *out, global const float *in, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = x; i < min(x + 5, width); i++)
        sum += in[y * width + i];
    out[y * width + x] = sum;
}
