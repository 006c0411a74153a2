/* What the approximations in float and double share. Each is right whether or not muladd is fused. The polynomials
 * come from math/fit.py. */
#pragma once

#include "builtins/real.h"

#if GENTYPE_BITS == 32
#define BY_PRECISION(for_float, for_double) for_float
#define SLEEF(name, accuracy) __scl_sleef_##name##f_##accuracy
#else
#define BY_PRECISION(for_float, for_double) for_double
#define SLEEF(name, accuracy) __scl_sleef_##name##_##accuracy
#endif

/* Long polynomials run as two chains, of the even and of the odd terms, so that less time goes to waiting. */
SCL_INLINE gentype polynomial(gentype x, const gentype *terms, int count)
{
    int step = count > 8 ? 2 : 1;
    gentype power = step == 2 ? x * x : x, sums[2];
#pragma unroll
    for (int i = count - 1; i >= step; i--)
        sums[i % step] = i + step >= count ? terms[i] : muladd(sums[i % step], power, terms[i]);
    gentype rest = step == 2 ? muladd(muladd(sums[1], x, sums[0]), x, terms[1]) : sums[0];
    return muladd(rest, x, terms[0]);
}

/* The terms start with the constant one. */
#define POLYNOMIAL(x, ...) polynomial(x, (gentype[]){__VA_ARGS__}, sizeof((gentype[]){__VA_ARGS__}) / sizeof(gentype))

/* The last bit of this number is worth 1, so adding it rounds a small number to an integer and leaves that integer in
 * the low bits of the sum. */
#define ROUNDER (REAL(1.5) * power_of_two(FRACTION_BITS))

/* x * y + z with no error from the product, where z nearly cancels it. */
SCL_INLINE gentype cancel(gentype x, gentype y, gentype z)
{
    const ugentype upper = ~(ugentype)0 << (FRACTION_BITS / 2 + 1);
    gentype x_high = from_bits(to_bits(x) & upper), x_low = x - x_high;
    gentype y_high = from_bits(to_bits(y) & upper), y_low = y - y_high;
    gentype by_halves = x_high * y_high + z + x_high * y_low + x_low * y_high + x_low * y_low;
    return __scl_has_fma() ? __builtin_elementwise_fma(x, y, z) : by_halves;
}

/* A constant as a sum of two. The first is short enough for its product with any exponent to be exact. Both are
 * positive, so that an infinite exponent stays infinite. */
#define LN2_HIGH BY_PRECISION(0x1.62e4p-1F, 0x1.62e42fefap-1)
#define LN2_LOW BY_PRECISION(0x1.7f7d1cp-20F, 0x1.cf79abc9e3b3ap-40)
#define LOG10_2_HIGH BY_PRECISION(0x1.344p-2F, 0x1.34413509fp-2)
#define LOG10_2_LOW BY_PRECISION(0x1.3509f8p-18F, 0x1.e7fbcc47c4acdp-40)

SCL_INLINE bool is_positive_normal(gentype x)
{
    return to_bits(x) - to_bits(LEAST_NORMAL) < EXPONENT_MASK - to_bits(LEAST_NORMAL);
}

/* One step of Newton's method doubles the bits that are right in y, which is near 1 / sqrt(x). */
SCL_INLINE gentype refine_inverse_root(gentype x, gentype y)
{
    return muladd(muladd(-(x * y), y, 1), REAL(0.5) * y, y);
}

/* 1 / sqrt(x) for a positive normal number, by multiplications alone: square roots and divisions are several times
 * slower in wide vectors. Halving the bits halves the logarithm, which gives a first guess within 3.5%. */
SCL_INLINE gentype inverse_root(gentype x)
{
#if GENTYPE_BITS == 32
    if (__builtin_expect(__scl_bits_of_estimate() >= 14, 1))
        return refine_inverse_root(x, __scl_estimate_inverse_root(x));
#endif
    gentype y = from_bits(BY_PRECISION(0x5f3759dfU, 0x5fe6eb3be0000000UL) - (to_bits(x) >> 1));
    y *= POLYNOMIAL(x * y * y, 1.87643576F, -1.25175369F, 0.375318378F);
#pragma unroll
    for (int i = 0; i < BY_PRECISION(1, 2); i++)
        y = refine_inverse_root(x, y);
    return y;
}

/* A power of two near `size` whose inverse is normal too. */
SCL_INLINE gentype scale_near(gentype size)
{
    return at_most(at_least(from_bits(to_bits(size) & EXPONENT_MASK), LEAST_NORMAL), power_of_two(EXPONENT_BIAS - 1));
}

SCL_INLINE gentype invert_scale(gentype scale)
{
    return from_bits(2 * to_bits(REAL(1)) - to_bits(scale));
}
