// Scalars broadcast, shuffles wrap their indices, and an output through a pointer works in every address space.
//! buffer out float [9] * 26
//! buffer x float [-1.25, 0.5, 6, 12]
//! buffer picks uint [3, 12, 0xffffffff, 1]
//! expect out [0.75, 0.5, 0, -2, 0, 6, -1, 0, 6, 1, 0, 3, 0, 0.5, 4, 4, -5, 2, 12, -1.25, 12, 0.5, 12, 2.5, -24, 9]
kernel void k(global float *out, global const float4 *x, global const uint4 *picks)
{
    local float3 whole;
    int3 exponents;
    vstore3(fract(x->xyz, &whole), 0, out);
    vstore3(whole, 1, out);
    float3 ignored = modf(x->xyz, &whole);
    vstore3(whole, 2, out);
    ignored = frexp(x->xyz, &exponents);
    vstore3(convert_float3(exponents), 3, out);
    vstore4(clamp(*x, 0.0f, 4.0f), 3, out);
    vstore2(ldexp(x->xy, 2), 8, out);
    vstore4(shuffle(*x, *picks), 0, out + 18);
    vstore3(shuffle2(*x, *x * -2, *picks).xyz, 0, out + 22);
}
