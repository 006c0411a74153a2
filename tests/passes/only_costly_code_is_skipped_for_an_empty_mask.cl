// LOWER: local=16,1,1
// CHECK-LABEL: after widen
// CHECK-NOT: {{^}}active
// CHECK: call {{.*}} @llvm.masked.store
// CHECK: {{^}}active
// CHECK: fdiv
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    float x = in[i];
    if (x > 0)
        out[i] = 1;
    if (x > 7)
        out[i + 16] = 1 / (2 / (3 / x + x) + x);
}
