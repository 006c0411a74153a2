// A vector is moved through a pointer that is aligned only to its element: alone, in a struct, or by a built-in.
//! global 32
//! buffer in float range(400)
//! buffer out float [0] * (1 + 32 * 20)
//! expect out [0] + [[[2 * (i + j) + 2 for j in range(4)], [i + j + 3 for j in range(8)], [i] * 4,
//!     [j + 2 + i % 3 for j in range(4)]] for i in range(32)]
typedef struct {
    float4 a, b;
} pair;

kernel void k(global float *in, global float *out)
{
    size_t i = get_global_id(0);
    out += 1 + 20 * i;
    *(global float4 *)out = 2 * *(global float4 *)(in + 1 + i);
    *(global pair *)(out + 4) = *(global pair *)(in + 3 + i);
    fract((float4)(i + 0.5f), (global float4 *)(out + 12));
    float own[8];
    for (int j = 0; j < 8; j++)
        own[j] = in[j];
    *(global float4 *)(out + 16) = *(float4 *)(own + 1 + i % 3) + 1;
}
