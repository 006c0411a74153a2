// LOWER: cl2 avx2
// CHECK: plan: 8x2,row, because the gang must be one sub-group
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = sub_group_reduce_add(in[i]);
}
