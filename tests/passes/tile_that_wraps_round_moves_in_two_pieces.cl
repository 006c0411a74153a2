// LOWER: hot local=64,1,1
// CHECK: 1 x load: consecutive if its guard passes, else in two pieces or gathered
kernel void k(global float *out, global const float *in, int width)
{
    int i = get_global_id(0);
    out[i] = in[i / 21 * width + i % 21];
}
