// LOWER: hot uncached avx512 local=64,1,1
// CHECK-LABEL: after widen
// CHECK-NOT: llvm.prefetch
kernel void k(global int *out, global const int *in)
{
    int sum = 0;
    for (int i = 0; i < 16; i++)
        sum ^= in[get_global_id(0) + i];
    out[get_global_id(0)] = sum;
}
