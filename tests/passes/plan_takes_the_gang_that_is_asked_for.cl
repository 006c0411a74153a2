// LOWER: gang=4,2,1
// CHECK: plan: 4x2,tile, because SOFTCL_GANG asks for it
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i];
}
