/* Exponentials and hyperbolic functions. */
#include "builtins/math/exponential.h"

SCL_BUILTIN gentype exp(gentype x)
{
    return exp_of(split_octaves(limit_octaves(x, REAL(M_LN2)), NO_LOW_PART));
}

SCL_BUILTIN gentype exp2(gentype x)
{
    x = limit_octaves(x, 1);
    struct octaves split = count_octaves(x, 1);
    split.r = (x - split.n) * REAL(M_LN2);
    return exp_of(split);
}

SCL_BUILTIN gentype exp10(gentype x)
{
    x = limit_octaves(x, REAL(M_LN2 / M_LN10));
    struct octaves split = count_octaves(x, REAL(M_LN10 / M_LN2));
    split.r = muladd(split.n, -LOG10_2_LOW, muladd(split.n, -LOG10_2_HIGH, x)) * REAL(M_LN10);
    return exp_of(split);
}

/* Beyond this, 1 is lost beside e^x. */
#define LARGE REAL((FRACTION_BITS + 5) * M_LN2)

/* Requires: |x| is at most LARGE, or NaN. */
SCL_INLINE gentype expm1_moderate(gentype x)
{
    struct octaves split = split_octaves(x, NO_LOW_PART);
    gentype scale = normal_scale(split.biased);
    return muladd(scale, expm1_reduced(split.r), scale - 1);
}

SCL_BUILTIN gentype expm1(gentype x)
{
    gentype result = with_sign_of(expm1_moderate(at_least(x, -LARGE)), x);
    if (SCL_RARELY(x > LARGE))
        result = exp(x);
    return result;
}

/* e^x / 2 for a positive x, which is finite a little further than e^x. */
SCL_INLINE gentype half_of_exp(gentype x)
{
    struct octaves split = split_octaves(at_most(x, REAL((EXPONENT_BIAS + 3) * M_LN2)), NO_LOW_PART);
    split.biased--;
    return exp_of(split);
}

SCL_BUILTIN gentype cosh(gentype x)
{
    gentype rising = half_of_exp(magnitude(x));
    return rising + REAL(0.25) / rising;
}

SCL_BUILTIN gentype sinh(gentype x)
{
    gentype t = expm1_moderate(magnitude(x)), result = REAL(0.5) * (t + t / (t + 1));
    if (SCL_RARELY(magnitude(x) > LARGE))
        result = half_of_exp(magnitude(x));
    return with_sign_of(result, x);
}

SCL_BUILTIN gentype tanh(gentype x)
{
    gentype t = expm1_moderate(at_most(2 * magnitude(x), LARGE));
    return with_sign_of(t / (t + 2), x);
}
