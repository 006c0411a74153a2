/* Trigonometric functions. They work on |x|, which keeps the sign of a zero. */
#include "builtins/math/trigonometry.h"

SCL_QUERY gentype SLEEF(sin, u10)(gentype);
SCL_QUERY gentype SLEEF(cos, u10)(gentype);
SCL_QUERY gentype SLEEF(tan, u10)(gentype);

SCL_BUILTIN gentype sin(gentype x)
{
    gentype result = flip_sign(sine_of(split_angle(magnitude(x))), to_bits(x));
    if (SCL_RARELY(magnitude(x) > greatest_angle()))
        result = SLEEF(sin, u10)(x);
    return result;
}

SCL_BUILTIN gentype cos(gentype x)
{
    gentype result = cosine_of(split_angle(magnitude(x)));
    if (SCL_RARELY(magnitude(x) > greatest_angle()))
        result = SLEEF(cos, u10)(x);
    return result;
}

SCL_BUILTIN gentype tan(gentype x)
{
    struct angle angle = split_angle(magnitude(x));
    gentype result = flip_sign(sine_of(angle) / cosine_of(angle), to_bits(x));
    if (SCL_RARELY(magnitude(x) > greatest_angle()))
        result = SLEEF(tan, u10)(x);
    return result;
}

SCL_BUILTIN gentype sincos(gentype x, gentype *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

/* Whole turns come off exactly, whatever the size of x. */
SCL_INLINE struct angle split_half_turns(gentype x)
{
    x = muladd(__builtin_elementwise_rint(REAL(0.5) * x), -2, x);
    gentype sum = muladd(x, 2, ROUNDER);
    return (struct angle){to_bits(sum), muladd(sum - ROUNDER, REAL(-0.5), x) * REAL(M_PI)};
}

/* Adding zero makes a zero positive. */
SCL_BUILTIN gentype sinpi(gentype x)
{
    return flip_sign(sine_of(split_half_turns(magnitude(x))) + 0, to_bits(x));
}

SCL_BUILTIN gentype cospi(gentype x)
{
    return cosine_of(split_half_turns(magnitude(x))) + 0;
}

SCL_BUILTIN gentype tanpi(gentype x)
{
    return sinpi(x) / cospi(x);
}
