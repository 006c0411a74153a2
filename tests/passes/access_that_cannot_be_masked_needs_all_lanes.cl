// LOWER: avx2
// CHECK: 1 x store: consecutive if all lanes are active, else lane by lane
// CHECK-LABEL: after widen
// CHECK-DAG: store <8 x i8>
// CHECK-DAG: store i8
// CHECK-LABEL: after registers
kernel void k(global uchar *out)
{
    size_t i = get_global_id(0);
    out[i] = i;
}
