// LOWER: sse2 local=4,1,1
// CHECK: 1 x store: lane by lane
// CHECK-LABEL: after widen
// CHECK-COUNT-4: store float
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[2 * i] = in[i];
}
