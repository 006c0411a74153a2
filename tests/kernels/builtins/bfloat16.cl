// Ties go to the even, the largest float rounds to infinity, and a NaN with only low bits stays a NaN.
//! global 2
//! buffer in uint [0x3f808000, 0x3f818000, 0xbf808001, 0x7f7fffff, 0x7f800001, 0xffffffff, 0x8000, 0x18000]
//! buffer narrow ushort [0] * 8
//! buffer wide uint [0] * 8
//! let halves = [0x3f80, 0x3f82, 0xbf81, 0x7f80, 0x7fc0, 0xffff, 0, 2]
//! expect narrow halves
//! expect wide [half << 16 for half in halves]
kernel void k(global float4 *in, global ushort4 *narrow, global float4 *wide)
{
    size_t i = get_global_id(0);
    ushort4 halves = (ushort4)(intel_convert_bfloat163_as_ushort3(in[i].xyz), intel_convert_bfloat16_as_ushort(in[i].w));
    narrow[i] = halves;
    wide[i] = intel_convert_as_bfloat164_float4(halves);
}
