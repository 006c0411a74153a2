// LOWER: local=16,1,1
// CHECK: 1 x load: gathered
// CHECK-LABEL: after widen
// CHECK: call {{.*}} @llvm.masked.gather
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[5 * i];
}
