// LOWER: local=16,1,1
// CHECK-LABEL: after widen
// CHECK: call i16 @llvm.ctlz
// CHECK: store float
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    *out = in[get_global_id(0)];
}
