// LOWER: local=16,1,1
// CHECK: 1 x store: scattered
// CHECK-LABEL: after widen
// CHECK: call {{.*}} @llvm.masked.scatter
// CHECK-LABEL: after registers
kernel void k(global float *out, global const int *places)
{
    size_t i = get_global_id(0);
    out[places[i]] = i;
}
