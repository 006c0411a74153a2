// LOWER: hot local=16,1,1
// CHECK: 1 x load: lane by lane
// CHECK-LABEL: after widen
// CHECK-COUNT-16: load float,
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[5 * i];
}
