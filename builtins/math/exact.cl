/* The math functions that are one operation or a few, with exact or correctly rounded results. */
#include "builtins/real.h"

#define NATIVE(name, operation)                                                                                        \
    SCL_BUILTIN gentype name(gentype x)                                                                                \
    {                                                                                                                  \
        return __builtin_elementwise_##operation(x);                                                                   \
    }

NATIVE(ceil, ceil)
NATIVE(floor, floor)
NATIVE(trunc, trunc)
NATIVE(rint, rint)
NATIVE(fabs, abs)
NATIVE(sqrt, sqrt)

SCL_INLINE gentype just_below(gentype x)
{
    return from_bits(to_bits(x) - 1);
}

/* Adding one half itself would round the number just below a half up. */
SCL_BUILTIN gentype round(gentype x)
{
    gentype sum = x + with_sign_of(just_below(REAL(0.5)), x);
    return trunc(sum);
}

SCL_BUILTIN gentype copysign(gentype x, gentype y)
{
    return with_sign_of(x, y);
}

SCL_BUILTIN gentype fmax(gentype x, gentype y)
{
    return greater_number(x, y);
}

SCL_BUILTIN gentype fmin(gentype x, gentype y)
{
    return lesser_number(x, y);
}

SCL_BUILTIN gentype maxmag(gentype x, gentype y)
{
    gentype unless_x = fabs(y) > fabs(x) ? y : fmax(x, y);
    return fabs(x) > fabs(y) ? x : unless_x;
}

SCL_BUILTIN gentype minmag(gentype x, gentype y)
{
    gentype unless_x = fabs(y) < fabs(x) ? y : fmin(x, y);
    return fabs(x) < fabs(y) ? x : unless_x;
}

SCL_BUILTIN gentype fdim(gentype x, gentype y)
{
    return x <= y ? 0 : x - y;
}

SCL_BUILTIN gentype mad(gentype x, gentype y, gentype z)
{
    return muladd(x, y, z);
}

#if GENTYPE_BITS == 16
SCL_BUILTIN half convert_half(double);

/* In double, the sum is inexact only where the product is too small to matter. */
SCL_BUILTIN half fma(half x, half y, half z)
{
    return convert_half((double)((float)x * (float)y) + (double)(float)z);
}
#else
SCL_BUILTIN gentype fma(gentype x, gentype y, gentype z)
{
    return __builtin_elementwise_fma(x, y, z);
}
#endif

SCL_BUILTIN gentype fract(gentype x, gentype *whole)
{
    *whole = floor(x);
    gentype fraction = at_most(x - floor(x), just_below(REAL(1)));
    return is_infinite(x) || (x == 0) ? with_sign_of(REAL(0), x) : fraction;
}

SCL_BUILTIN gentype modf(gentype x, gentype *whole)
{
    *whole = trunc(x);
    return with_sign_of(is_infinite(x) ? REAL(0) : x - trunc(x), x);
}

SCL_BUILTIN gentype nan(ugentype code)
{
    return from_bits(EXPONENT_MASK | (ugentype)1 << (FRACTION_BITS - 1) | (code & FRACTION_MASK));
}

SCL_BUILTIN gentype nextafter(gentype x, gentype y)
{
    gentype step = from_bits((x < y) == (x > 0) ? to_bits(x) + 1 : to_bits(x) - 1);
    step = x == 0 ? with_sign_of(from_bits(1), y) : step;
    return __builtin_isunordered(x, y) ? x + y : x == y ? y : step;
}
