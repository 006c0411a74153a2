// Each mix of signs, packed or not, and accumulators that saturate.
//! let def dot(a, b, signs): return sum(x * y for x, y in zip(*(struct.unpack("4" + s, struct.pack("I", v))
//!                                                              for s, v in zip(signs, (a, b)))))
//! let pairs = [(0x80808080, 0xffffffff), (0x7f7f7f7f, 0x7f7f7f7f)] + [
//!         (random.getrandbits(32), random.getrandbits(32)) for _ in range(30)]
//! global 32
//! buffer in uint pairs
//! buffer out int [0] * 32 * 8
//! expect out [[dot(a, b, s) for s in ("BB", "bb", "Bb", "bB")] + [dot(a, b, "bB"), min(dot(a, b, "BB") - 9000, -1),
//!              min(dot(a, b, "bb"), 5) + 2 ** 31 - 6, max(dot(a, b, "Bb"), -5) + 5 - 2 ** 31] for a, b in pairs]
kernel void k(global uint2 *in, global int8 *out)
{
    uint a = in[get_global_id(0)].x, b = in[get_global_id(0)].y;
    out[get_global_id(0)] =
        (int8)(dot_4x8packed_uu_uint(a, b), dot_4x8packed_ss_int(a, b), dot_4x8packed_us_int(a, b),
               dot_4x8packed_su_int(a, b), dot(as_char4(a), as_uchar4(b)), dot_acc_sat(as_uchar4(a), as_uchar4(b), -9000u),
               dot_acc_sat_4x8packed_ss_int(a, b, INT_MAX - 5), dot_acc_sat(as_uchar4(a), as_char4(b), INT_MIN + 5));
}
