// LOWER: avx2
// CHECK-LABEL: after registers
// CHECK: and i64 {{.*}}, 4095
// CHECK: select i1 {{.*}}, ptr addrspace(1)
// CHECK-NEXT: load <8 x i8>
// CHECK-LABEL: after make-group
kernel void k(global int *out, global const uchar *in)
{
    size_t i = get_global_id(0);
    if (out[i])
        out[i] = in[i];
}
