/* The math functions of half that go through float, whose errors vanish when the result is rounded. */
#include "builtins/builtin.h"

#define UNARY(name)                                                                                                    \
    SCL_BUILTIN float name(float);                                                                                     \
    SCL_BUILTIN half name(half x)                                                                                      \
    {                                                                                                                  \
        return name((float)x);                                                                                         \
    }

#define BINARY(name)                                                                                                   \
    SCL_BUILTIN float name(float, float);                                                                              \
    SCL_BUILTIN half name(half x, half y)                                                                              \
    {                                                                                                                  \
        return name((float)x, (float)y);                                                                               \
    }

#define WITH(name, type)                                                                                               \
    SCL_BUILTIN float name(float, type);                                                                               \
    SCL_BUILTIN half name(half x, type other)                                                                          \
    {                                                                                                                  \
        return name((float)x, other);                                                                                  \
    }

UNARY(acos)
UNARY(acosh)
UNARY(acospi)
UNARY(asin)
UNARY(asinh)
UNARY(asinpi)
UNARY(atan)
UNARY(atanh)
UNARY(atanpi)
UNARY(cbrt)
UNARY(cos)
UNARY(cosh)
UNARY(cospi)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp2)
UNARY(exp10)
UNARY(expm1)
UNARY(lgamma)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(log1p)
UNARY(logb)
UNARY(rsqrt)
UNARY(sin)
UNARY(sinh)
UNARY(sinpi)
UNARY(tan)
UNARY(tanh)
UNARY(tanpi)
UNARY(tgamma)
BINARY(atan2)
BINARY(atan2pi)
BINARY(fmod)
BINARY(hypot)
BINARY(pow)
BINARY(powr)
BINARY(remainder)
WITH(ldexp, int)
WITH(pown, int)
WITH(rootn, int)
WITH(frexp, int *)
WITH(lgamma_r, int *)

SCL_BUILTIN int ilogb(float);
SCL_BUILTIN float remquo(float, float, int *);

SCL_BUILTIN int ilogb(half x)
{
    return ilogb((float)x);
}

SCL_BUILTIN half remquo(half x, half y, int *quotient)
{
    return remquo((float)x, (float)y, quotient);
}

SCL_BUILTIN half sincos(half x, half *cosine)
{
    *cosine = cos(x);
    return sin(x);
}
