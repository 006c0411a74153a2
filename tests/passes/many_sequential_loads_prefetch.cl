// LOWER: hot uncached avx512 local=64,1,1
// A group reads 2,048 bytes, so each of the eight loads asks for the line that far on.
// CHECK-LABEL: after widen
// CHECK-COUNT-8: i64 2048{{$}}
// CHECK-LABEL: after registers
// CHECK-LABEL: after optimise
// CHECK-COUNT-8: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch
// CHECK-LABEL: after divisions
kernel void k(global int *out, global const int *in)
{
    int first = get_group_id(0) * get_local_size(0) * 8 + get_local_id(0), sum = 0;
    for (int i = 0; i < 8; i++)
        sum ^= in[first + i * get_local_size(0)];
    out[get_global_id(0)] = sum;
}
