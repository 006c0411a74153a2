// LOWER: hot avx2 usable=64,1
// CHECK: plan: 32x1,row
kernel void k(global uchar *out, global const uchar *in)
{
    size_t i = get_global_id(0);
    uchar low = 255, high = 0;
    for (int j = 0; j < 9; j++) {
        low = min(low, in[i + j]);
        high = max(high, in[i + j]);
    }
    out[i] = high - low;
}
