// LOWER: hot local=16,1,1
// CHECK: 1 x store of 3 fields: strided if its guard passes
kernel void k(global uchar *out, uint start)
{
    uint i = 3 * (start + (uint)get_global_id(0));
    out[i] = i;
    out[i + 1] = 2;
    out[i + 2] = 3;
}
