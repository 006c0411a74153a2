// LOWER:
// CHECK-LABEL: after merge
// CHECK-NOT: gather
// CHECK: masked.load.v16f32
// CHECK-NOT: gather
// CHECK: masked.store.v16f32
// CHECK-NOT: {{gather|scatter}}
// CHECK-LABEL: after divisions
kernel void k(global float *out, global const float *in, int shift)
{
    int i = get_global_id(0);
    out[i] = in[i + shift];
}
