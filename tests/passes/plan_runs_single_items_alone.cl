// LOWER: local=1,1,1
// CHECK: plan: 1x1,row, because each group is one work-item
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
