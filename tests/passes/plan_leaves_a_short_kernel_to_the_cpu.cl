// LOWER: hot usable=64,1
// CHECK: plan: 16x1,row, because it costs least
// CHECK: 16x2,row {{.*}} loses on code
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * in[i] + 2;
}
