// LOWER: local=16,1,1
// CHECK: 2 x load: consecutive if its guard passes
kernel void k(global float *out, global const float *in, int last)
{
    int i = get_global_id(0), left = i - 2, right = i + 2;
    while (right > last)
        right -= last;
    out[i] = in[min((int)abs(left), 2 * last - left)] + in[right];
}
