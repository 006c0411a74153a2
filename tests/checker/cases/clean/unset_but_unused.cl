// Unset values are computed with, masked and passed over, but decide nothing.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [8] * 32
kernel void k(global int *out)
{
    float4 v;
    v.xy = 0;
    int word, maybe;
    word = (word & ~0xff) | 5;
    if (get_global_id(0) > 40)
        maybe = 1;
    out[get_global_id(0)] = cos(v).y + (uchar)word + select(2, maybe, get_global_id(0) > 40 ? 1 : 0);
}
