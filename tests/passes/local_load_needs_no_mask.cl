// LOWER: avx2 local=16,1,1
// CHECK: 1 x load: consecutive{{$}}
// CHECK-LABEL: after widen
// CHECK-NOT: llvm.masked.load
// CHECK-LABEL: after registers
kernel void k(global int *out, local const uchar *tile, int n)
{
    int i = get_local_id(0);
    if (i < n)
        out[i] = tile[i];
}
