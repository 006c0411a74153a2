// LOWER: hot local=16,1,1 gang=16,1,0 step=vector/keep-packed
// CHECK: call <64 x i8> @llvm.umin
kernel void k(global uchar4 *out, global const uchar4 *in)
{
    size_t i = get_global_id(0);
    out[i] = min(in[i], in[i + 100]);
}
