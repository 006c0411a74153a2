// LOWER:
// CHECK-LABEL: after registers
// CHECK: br i1 {{.*}}, label %block, label %scattered, !prof
// CHECK: block:
// CHECK: masked.load.v16f32
// CHECK: scattered:
// CHECK: masked.gather
// CHECK-LABEL: after make-group
kernel void k(global float *out, global const float *in, uint back)
{
    uint i = get_global_id(0);
    if (i >= back)
        out[i] = in[i - back];
}
