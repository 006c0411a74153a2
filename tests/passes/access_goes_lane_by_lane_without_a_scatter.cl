// LOWER: avx2 local=8,1,1
// CHECK: 1 x store: lane by lane
// CHECK-LABEL: after widen
// CHECK-COUNT-8: store float
// CHECK-LABEL: after registers
kernel void k(global float *out, global const int *places)
{
    size_t i = get_global_id(0);
    out[places[i]] = i;
}
