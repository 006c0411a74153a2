/* The error and gamma functions. */
#include "builtins/math/exponential.h"

SCL_QUERY gentype SLEEF(tgamma, u10)(gentype);
SCL_QUERY gentype SLEEF(lgamma, u10)(gentype);
SCL_BUILTIN gentype log(gentype);

#if GENTYPE_BITS == 32
/* erfc(x) e^(x^2) is smooth in 1 / (2 + x). From 10.5 on, the result is zero. */
SCL_INLINE float erfc_positive(float x)
{
    x = at_most(x, 10.5F);
    float t = 2 / (2 + x), square = x * x;
    struct octaves split = split_octaves(limit_octaves(-square, M_LN2_F), cancel(-x, x, square));
    float smooth = t * POLYNOMIAL(t, 0.282067806F, 0.282787204F, 0.239268288F, 0.222447529F, -0.0888834223F,
                                  0.402893811F, -0.647065282F, 0.411146373F, -0.115480356F, 0.0108180195F);
    return scale_by_octaves(muladd(smooth, expm1_reduced(split.r), smooth), split.biased);
}

SCL_BUILTIN float erf(float x)
{
    float near = muladd(
        x,
        POLYNOMIAL(x * x, 0.128379121F, -0.37612319F, 0.112801135F, -0.0267092176F, 0.00491491472F, -0.000561994791F),
        x);
    float far = with_sign_of(1 - erfc_positive(at_most(magnitude(x), 4.0F)), x);
    return magnitude(x) < 1 ? near : far;
}

SCL_BUILTIN float erfc(float x)
{
    float tail = erfc_positive(magnitude(x));
    return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}
#else
SCL_QUERY double SLEEF(erf, u10)(double);
SCL_QUERY double SLEEF(erfc, u15)(double);

SCL_BUILTIN double erf(double x)
{
    return SLEEF(erf, u10)(x);
}

SCL_BUILTIN double erfc(double x)
{
    return SLEEF(erfc, u15)(x);
}
#endif

/* 0 at the poles. */
SCL_INLINE int gamma_sign(gentype x)
{
    gentype whole = __builtin_elementwise_floor(x), halved = REAL(0.5) * whole;
    int alternating = __builtin_elementwise_floor(halved) == halved ? 1 : -1;
    return x > 0 ? 1 : x > whole ? alternating : 0;
}

/* Where results near the denormals, SLEEF's own terms underflow, and it loses the sign of a zero. So start further up,
 * and come down by gamma(x) = gamma(x + 1) / x. */
SCL_BUILTIN gentype tgamma(gentype x)
{
    enum { STEPS = 20 };
    gentype start = x, product = 1;
    if (SCL_RARELY(x < BY_PRECISION(-26, -160))) {
#pragma unroll
        for (int i = 0; i < STEPS; i++)
            product *= start++;
    }
    gentype result = SLEEF(tgamma, u10)(start) / product;
    return result == 0 ? with_sign_of(0, gamma_sign(x)) : result;
}

/* SLEEF overflows a little early, where Stirling's first term is all that counts. */
SCL_BUILTIN gentype lgamma(gentype x)
{
    if (SCL_RARELY(x > power_of_two(EXPONENT_BIAS / 2)))
        return x * (log(x) - 1);
    return SLEEF(lgamma, u10)(x);
}

SCL_BUILTIN gentype lgamma_r(gentype x, int *sign)
{
    *sign = gamma_sign(x);
    return lgamma(x);
}
