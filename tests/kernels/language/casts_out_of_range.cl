// A cast from a real that is out of range gives the nearest value that fits, so a clamp after it holds.
//! global 32
//! buffer out long [0] * 32 * 5
//! buffer x float [1e30, -1e30, inf, 7.9] * 8
//! expect out [[9, 255, 2 ** 32 - 256, 2 ** 31 - 128, 9], [0, 0, 0, -2 ** 31, 9],
//!             [9, 255, 2 ** 32 - 256, 2 ** 31 - 128, 9], [7, 7, 7, 7, 9]] * 8
kernel void k(global long *out, global float *x)
{
    float value = x[get_global_id(0)], large = 1e30f;
    out += 5 * get_global_id(0);
    out[0] = clamp((int)value, 0, 9);
    out[1] = (uchar)value;
    out[2] = (uint)value;
    out[3] = (int)value;
    out[4] = min((int)large, min((int)1e30f, 9));
}
