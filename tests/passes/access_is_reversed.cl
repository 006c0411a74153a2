// LOWER: local=16,1,1
// CHECK: 1 x load: reversed{{$}}
// CHECK-LABEL: after widen
// CHECK: load <16 x float>
// CHECK: shufflevector {{.*}} <i32 15, i32 14,
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[1000 - i];
}
