// Only rounding up, and without saturating, leaves the range.
//! buffer in float [1, 127.25]
//! buffer out char [0] * 6
//! expect out [1, 127, 1, 127, 1, None]
kernel void k(global float2 *in, global char2 *out)
{
    out[0] = convert_char2_rte(*in);
    out[1] = convert_char2_sat_rtp(*in);
    out[2] = convert_char2_rtp(*in); //! reports arithmetic cannot hold it
}
