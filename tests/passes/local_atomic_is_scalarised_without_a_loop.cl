// LOWER: hot local=16,1,1
// CHECK-LABEL: after widen
// CHECK-COUNT-16: atomicrmw
// CHECK-LABEL: after registers
kernel void k(local int *bins, global const int *in)
{
    atomic_inc(bins + in[get_global_id(0)]);
}
