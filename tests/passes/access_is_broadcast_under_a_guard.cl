// LOWER: local=16,1,1
// CHECK: 1 x load: broadcast if its guard passes, else gathered
// CHECK-LABEL: after widen
// CHECK-DAG: load float,
// CHECK-DAG: call {{.*}} @llvm.masked.gather
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i / 64];
}
