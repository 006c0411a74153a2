// LOWER: local=16,1,1
// CHECK-LABEL: after merge
// CHECK-NOT: {{gather|scatter}}
// CHECK: load <64 x float>
// CHECK: store <16 x i32>
// CHECK-NOT: {{gather|scatter}}
// CHECK-LABEL: after divisions
kernel void k(global uchar4 *out, global const float4 *in)
{
    out[get_global_id(0)] = convert_uchar4(in[get_global_id(0)]);
}
