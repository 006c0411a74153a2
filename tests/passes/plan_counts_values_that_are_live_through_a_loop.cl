// LOWER: hot usable=64,1 avx2
// The loop carries one value, but needs 64 more on every trip.
// CHECK: plan:
// CHECK: {{^ +}}8x2,row {{([^ ]+ +){4}[1-9]}}
kernel void k(global float *out, global const float *in, int n)
{
    size_t i = get_global_id(0);
    float x = 0, factors[64];
    _Pragma("unroll") for (int j = 0; j < 64; j++)
        factors[j] = in[i + j * n];
    for (int step = 0; step < n; step++)
        _Pragma("unroll") for (int j = 0; j < 64; j++)
            x = x * x + factors[j];
    out[i] = x;
}
