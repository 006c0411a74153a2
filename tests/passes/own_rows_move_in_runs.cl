// LOWER: hot usable=64,8 avx512
// CHECK-LABEL: after unroll-rows
// CHECK-LABEL: after merge
// CHECK-DAG: load <8 x i32>
// CHECK-DAG: store <8 x i32>
// CHECK-LABEL: after optimise
kernel void k(global short *out, global const short *in, int length)
{
    size_t row = 4096 * get_global_id(0);
    short sum = 0;
    for (int i = 0; i < length; i++)
        out[row + i] = sum += in[row + i];
}
