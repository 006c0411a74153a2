// LOWER: hot local=16,1,1
// CHECK: 2 x load: through a window or gathered
// CHECK-LABEL: after widen
// CHECK: llvm.x86.avx512.vpermi2var.d.512
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in, float scale)
{
    int i = get_global_id(0);
    out[i] = in[i / 2] + in[(int)(i * scale)];
}
