/* The native_* and half_* functions, which may be less accurate. Most full functions are too quick for that to pay. */
#include "builtins/math/trigonometry.h"

#define UNARY(prefix, name)                                                                                            \
    SCL_BUILTIN float name(float);                                                                                     \
    SCL_BUILTIN float prefix##name(float x)                                                                            \
    {                                                                                                                  \
        return name(x);                                                                                                \
    }

SCL_BUILTIN float powr(float, float);

#define FUNCTIONS(prefix)                                                                                              \
    UNARY(prefix, log)                                                                                                 \
    UNARY(prefix, log2)                                                                                                \
    UNARY(prefix, log10)                                                                                               \
    UNARY(prefix, sqrt)                                                                                                \
    SCL_BUILTIN float prefix##divide(float x, float y)                                                                 \
    {                                                                                                                  \
        return x / y;                                                                                                  \
    }                                                                                                                  \
    SCL_BUILTIN float prefix##recip(float x)                                                                           \
    {                                                                                                                  \
        return 1 / x;                                                                                                  \
    }

FUNCTIONS(native_)
FUNCTIONS(half_)
UNARY(half_, exp)
UNARY(half_, exp2)
UNARY(half_, exp10)
UNARY(half_, sin)
UNARY(half_, cos)
UNARY(half_, tan)

SCL_BUILTIN float native_rsqrt(float x)
{
    float result = __scl_bits_of_estimate() ? refine_inverse_root(x, __scl_estimate_inverse_root(x)) : inverse_root(x);
    if (SCL_RARELY(!is_positive_normal(x)))
        result = 1 / square_root(x);
    return result;
}

SCL_BUILTIN float half_rsqrt(float x)
{
    return native_rsqrt(x);
}

SCL_BUILTIN float half_powr(float x, float y)
{
    return powr(x, y);
}

/* Results below 2^-126.5 are zero, and those above 2^127.5 infinite. */
SCL_BUILTIN float native_exp2(float x)
{
    x = at_most(at_least(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1);
    float sum = x + (ROUNDER + EXPONENT_BIAS), r = x - (sum - (ROUNDER + EXPONENT_BIAS));
    return POLYNOMIAL(r, 1, 0.693147004F, 0.240222469F, 0.0555071086F, 0.00967129134F, 0.00132695213F) *
           from_bits(to_bits(sum) << FRACTION_BITS);
}

SCL_BUILTIN float native_exp(float x)
{
    return native_exp2(x * M_LOG2E_F);
}

SCL_BUILTIN float native_exp10(float x)
{
    return native_exp2(x * REAL(M_LN10 / M_LN2));
}

SCL_BUILTIN float native_powr(float x, float y)
{
    return native_exp2(y * log2(x));
}

/* These have no slow path. A huge angle loses precision, but its sine stays between -1 and 1. */
SCL_INLINE struct angle split_any_angle(float x)
{
    struct angle angle = split_angle(x);
    angle.rest = at_most(at_least(angle.rest, -1.0F), 1.0F);
    return angle;
}

SCL_BUILTIN float native_sin(float x)
{
    return sine_of(split_any_angle(x));
}

SCL_BUILTIN float native_cos(float x)
{
    return cosine_of(split_any_angle(x));
}

SCL_BUILTIN float native_tan(float x)
{
    return native_sin(x) / native_cos(x);
}
