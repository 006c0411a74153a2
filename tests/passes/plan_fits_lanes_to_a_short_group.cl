// LOWER: local=8,1,1
// CHECK: plan: 8x1,row
// CHECK: load <8 x float>
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
