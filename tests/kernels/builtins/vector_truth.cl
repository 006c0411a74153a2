// Truth is 1 in a scalar and -1 in a vector, and a vector's select, any and all look at the top bit alone.
//! buffer out long [7] * 18
//! buffer x float [nan, 1, 1e-40, -0.0]
//! buffer mask int [1, -1, 0, -2**31]
//! expect out [1, -1, 0, 0, 0, 0, -1, 0, 0, -1, 20, 10, 20, 10, 20, 0, 1, 0]
kernel void k(global long *out, global const float4 *x, global const int4 *mask)
{
    out[0] = isnan(x->x);
    vstore4(convert_long4(isnan(*x)), 0, out + 1);
    vstore4(convert_long4(isnormal(*x)), 0, out + 5);
    out[9] = signbit(convert_double2(x->zw)).y;
    out[10] = select(10, 20, mask->x);
    vstore4(convert_long4(select((int4)10, (int4)20, *mask)), 0, out + 11);
    out[15] = any(mask->xz);
    out[16] = all(mask->ywy);
    out[17] = all(*mask);
}
