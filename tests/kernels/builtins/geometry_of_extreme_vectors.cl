// Squares may overflow or underflow, but lengths and directions do not, not even a tiny element beside a huge one.
//! global 8
//! buffer lengths float [0] * 8
//! buffer directions float [9] * 16
//! buffer p float [3, -4, 3e30, 4e30, 3e-30, 4e-30, 3 * 2**-149, 4 * 2**-149, 2**70, -1.2345 * 2**-50,
//!   0, -0.0, -inf, 5, nan, inf]
//! ulps 2
//! expect lengths [5, 5e30, 5e-30, 5 * 2**-149, 2**70, 0, inf, None]
//! expect directions [0.6, -0.8, [0.6, 0.8] * 3, 1, -1.2345 * 2**-120, 0, -0.0, -1, 0, nan, nan]
kernel void k(global float *lengths, global float2 *directions, global const float2 *p)
{
    size_t i = get_global_id(0);
    lengths[i] = length(p[i]);
    directions[i] = normalize(p[i]);
}
