/* Integer functions. Arithmetic that may overflow is unsigned, so that it wraps. */
#include "builtins/gentype.h"
#include "builtins/min_max.h"

#if GENTYPE_BITS < 64
#define WIDER_char short
#define WIDER_uchar ushort
#define WIDER_short int
#define WIDER_ushort uint
#define WIDER_int long
#define WIDER_uint ulong
typedef SCL_JOIN(WIDER_, gentype) wider;
#endif

SCL_BUILTIN gentype clamp(gentype x, gentype least, gentype greatest)
{
    return at_most(at_least(x, least), greatest);
}

SCL_BUILTIN ugentype abs(gentype x)
{
    return x < 0 ? -to_bits(x) : to_bits(x);
}

SCL_BUILTIN ugentype abs_diff(gentype x, gentype y)
{
    return to_bits(at_least(x, y)) - to_bits(at_most(x, y));
}

SCL_BUILTIN gentype add_sat(gentype x, gentype y)
{
    return __builtin_elementwise_add_sat(x, y);
}

SCL_BUILTIN gentype sub_sat(gentype x, gentype y)
{
    return __builtin_elementwise_sub_sat(x, y);
}

/* x + y == 2 * (x & y) + (x ^ y), so the average needs no sum that could overflow. */
SCL_BUILTIN gentype hadd(gentype x, gentype y)
{
    return (x & y) + ((x ^ y) >> 1);
}

SCL_BUILTIN gentype rhadd(gentype x, gentype y)
{
    return (x | y) - ((x ^ y) >> 1);
}

SCL_BUILTIN gentype clz(gentype x)
{
    return __builtin_clzg(to_bits(x), GENTYPE_BITS);
}

SCL_BUILTIN gentype ctz(gentype x)
{
    return __builtin_ctzg(to_bits(x), GENTYPE_BITS);
}

SCL_BUILTIN gentype popcount(gentype x)
{
    return __builtin_popcountg(to_bits(x));
}

SCL_BUILTIN gentype rotate(gentype x, gentype count)
{
    return SCL_JOIN(__builtin_rotateleft, GENTYPE_BITS)(x, count);
}

#if GENTYPE_BITS < 64
SCL_BUILTIN gentype mul_hi(gentype x, gentype y)
{
    return (wider)((ulong)x * (ulong)y) >> GENTYPE_BITS;
}

SCL_BUILTIN gentype mad_sat(gentype x, gentype y, gentype z)
{
    wider sum = (ulong)x * (ulong)y + z;
    return sum > GENTYPE_GREATEST ? GENTYPE_GREATEST : sum < GENTYPE_LEAST ? GENTYPE_LEAST : sum;
}

SCL_BUILTIN wider upsample(gentype high, ugentype low)
{
    return (wider)high << GENTYPE_BITS | low;
}
#else
/* From 32-bit halves, because vector units multiply nothing wider. */
SCL_BUILTIN gentype mul_hi(gentype x, gentype y)
{
    ulong x_low = (uint)x, x_high = to_bits(x) >> 32, y_low = (uint)y, y_high = to_bits(y) >> 32;
    ulong first = x_high * y_low + (x_low * y_low >> 32);
    ulong second = x_low * y_high + (uint)first;
    ulong high = x_high * y_high + (first >> 32) + (second >> 32);
    return high - (x < 0 ? to_bits(y) : 0) - (y < 0 ? to_bits(x) : 0);
}

SCL_BUILTIN gentype mad_sat(gentype x, gentype y, gentype z)
{
    ulong low = to_bits(x) * to_bits(y) + to_bits(z);
    gentype high = to_bits(mul_hi(x, y)) + (low < to_bits(z)) - (z < 0);
    bool fits = high == (from_bits(low) < 0 ? ~(gentype)0 : 0);
    return fits ? from_bits(low) : high < 0 ? GENTYPE_LEAST : GENTYPE_GREATEST;
}
#endif

SCL_BUILTIN gentype mad_hi(gentype x, gentype y, gentype z)
{
    return to_bits(mul_hi(x, y)) + to_bits(z);
}

#if GENTYPE_BITS == 32
SCL_BUILTIN gentype mul24(gentype x, gentype y)
{
    return to_bits(x) * to_bits(y);
}

SCL_BUILTIN gentype mad24(gentype x, gentype y, gentype z)
{
    return to_bits(x) * to_bits(y) + to_bits(z);
}
#endif
