// Narrowing conversions in each rounding mode, with saturation, and with values just beside a tie.
//! let from fractions import Fraction
//! let modes = [round, math.trunc, math.ceil, math.floor]
//! let def real(value, digits, greatest):
//!       if value == 0 or not math.isfinite(value):
//!           return [float(value)] * 4
//!       exponent = max(math.frexp(value)[1] - (abs(value) < 2.0 ** (math.frexp(value)[1] - 1)), 2 - greatest)
//!       step, top = Fraction(2) ** (exponent - digits), (2 - 2.0 ** (1 - digits)) * 2.0 ** greatest
//!       sizes = [abs(mode(Fraction(value) / step)) * step for mode in modes]
//!       beyond = [inf, top, inf if value > 0 else top, top if value > 0 else inf]
//!       return [math.copysign(size if size <= top else limit, value) for size, limit in zip(sizes, beyond)]
//! let def whole(value, low, high):
//!       return [0 if value != value else mode(min(max(value, low), high)) for mode in modes]
//! let sizes = [0.0, 0.5, 1.5, 2.5, 254.5, 255.5, 1 + 2**-11, 1 + 2**-11 + 2**-40, 1 + 2**-24, 2**-25, 2**-25 + 2**-70,
//!            1e-300, 65519.0, 65520.0, 2**31 - 0.5, 2.0**31, 2.0**63, 2.0**64, 1e39, inf, nan]
//! let counts = [0, 2049, 2051, 65520, 2**24 + 1, 2**24 + 3, 2**31 - 1, 2**53 + 1, 2**62 + 2**38 + 1, 2**63 - 1, 2**63]
//! global 42
//! buffer reals double [0] * 42 * 32
//! buffer wholes long [0] * 42 * 16
//! buffer xs double [sign * size for size in sizes for sign in (1, -1)]
//! buffer ns long ([sign * count for count in counts for sign in (1, -1)] * 2)[:42]
//! expect reals [[real(x, 24, 127), real(x, 11, 15), real(f32(x), 11, 15), real(n, 24, 127), real(n, 53, 1023),
//!   real(n, 11, 15), real(n % 2**64, 24, 127), real(x, 11, 15)] for x, n in zip(xs, ns)]
//! expect wholes [[whole(x, 0, 255), whole(f32(x), -2**31, 2**31 - 1), whole(x, -2**63, 2**63 - 1),
//!   whole(f32(x), 0, 2**64 - 1)] for x, n in zip(xs, ns)]
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define MODES(out, name, value, part) \
    *out++ = name##_rte(value) part, *out++ = name##_rtz(value) part, *out++ = name##_rtp(value) part, \
    *out++ = name##_rtn(value) part

kernel void k(global double *reals, global long *wholes, global const double *xs, global const long *ns)
{
    size_t i = get_global_id(0);
    double x = xs[i];
    long n = ns[i];
    reals += 32 * i;
    wholes += 16 * i;
    MODES(reals, convert_float, x, );
    MODES(reals, convert_half2, (double2)x, .y);
    MODES(reals, convert_half, (float)x, );
    MODES(reals, convert_float3, (long3)n, .z);
    MODES(reals, convert_double, n, );
    MODES(reals, convert_half, n, );
    MODES(reals, convert_float, (ulong)n, );
    half stored[4];
    vstore_half_rte(x, 0, stored);
    vstore_half_rtz(x, 1, stored);
    vstore_half_rtp(x, 2, stored);
    vstore_half_rtn(x, 3, stored);
    vstore4(convert_double4(vload_half4(0, stored)), 0, reals);

    MODES(wholes, convert_uchar_sat, x, );
    MODES(wholes, convert_int4_sat, (float4)((float)x), .w);
    MODES(wholes, convert_long_sat, x, );
    MODES(wholes, convert_ulong_sat, (float)x, );
}
