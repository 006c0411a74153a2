// LOWER: local=4,4,1
// CHECK: plan: 16x1,flat
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0) + 4 * get_global_id(1);
    out[i] = in[i];
}
