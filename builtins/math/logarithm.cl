/* Logarithms and inverse hyperbolic functions. */
#include "builtins/math/logarithm.h"

/* log(1 + f) - f + addend */
SCL_INLINE gentype log_tail(gentype f, gentype addend)
{
#if GENTYPE_BITS == 32
    return muladd(f * f,
                  POLYNOMIAL(f, -0.499999911F, 0.333339483F, -0.250017852F, 0.199621588F, -0.165700868F, 0.149168789F,
                             -0.143092081F, 0.0873896405F),
                  addend);
#else
    gentype s = f / (2 + f), z = s * s;
    return muladd(s, muladd(z, muladd(z, atanh_tail(z), 2.0 / 3), -f), addend);
#endif
}

/* log(x) + addend, for a small addend. */
SCL_INLINE gentype log_plus(gentype x, gentype addend)
{
    struct binade split = split_binade(x);
    gentype small = log_tail(split.f, muladd(split.e, LN2_LOW, addend));
    return muladd(split.e, LN2_HIGH, split.f + small);
}

SCL_BUILTIN gentype log(gentype x)
{
    struct binade split = split_binade(x);
    return muladd(split.e, REAL(M_LN2), log_tail(split.f, split.f));
}

SCL_BUILTIN gentype log2(gentype x)
{
    struct binade split = split_binade(x);
    gentype small = log_tail(split.f, REAL(-0.0)) * REAL(M_LOG2E);
    return split.e + muladd(split.f, REAL(M_LOG2E), small);
}

SCL_BUILTIN gentype log10(gentype x)
{
    const gentype log10e_low = BY_PRECISION(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57);
    struct binade split = split_binade(x);
    gentype small = muladd(split.f, log10e_low, split.e * LOG10_2_LOW);
    small = muladd(log_tail(split.f, REAL(-0.0)), REAL(M_LOG10E), small);
    return muladd(split.e, LOG10_2_HIGH, muladd(split.f, REAL(M_LOG10E), small));
}

SCL_BUILTIN gentype log1p(gentype x)
{
    gentype sum = 1 + x, lost = (x - (sum - 1)) / sum;
    gentype result = log_plus(sum, is_nan(lost) ? 0 : lost);
    return sum == 1 ? x : result;
}

/* Beyond this, 1 is lost beside x^2, and both asinh(x) and acosh(x) are log(2 x). */
#define LARGE power_of_two(FRACTION_BITS + 3)

SCL_BUILTIN gentype asinh(gentype x)
{
    gentype size = magnitude(x), square = size * size;
    gentype excess = size + square / (1 + square_root(1 + square));
    return with_sign_of(log1p(size > LARGE ? size : excess) + (size > LARGE ? REAL(M_LN2) : 0), x);
}

SCL_BUILTIN gentype acosh(gentype x)
{
    gentype t = x - 1, excess = t + square_root(muladd(t, t, 2 * t));
    gentype result = log1p(x > LARGE ? x : excess) + (x > LARGE ? REAL(M_LN2) : 0);
    return x < 1 ? REAL(NAN) : result;
}

SCL_BUILTIN gentype atanh(gentype x)
{
    gentype size = magnitude(x);
    return with_sign_of(REAL(0.5) * log1p(2 * size / (1 - size)), x);
}
