/* The steps of e^x = 2^n e^r, where |r| is at most ln(2) / 2. */
#pragma once

#include "builtins/approximation.h"

struct octaves {
    gentype n;
    ugentype biased; /* Its low bits are n + 2 * EXPONENT_BIAS. */
    gentype r;
};

/* Brings in an argument whose result is zero or infinite anyway. Each `octave` of it doubles the result. The low end
 * makes both factors of scale_by_octaves zero, since an underflow is slow on many processors. */
SCL_INLINE gentype limit_octaves(gentype x, gentype octave)
{
    gentype capped = at_most(x, (EXPONENT_BIAS + 3) * octave);
    return x < -(EXPONENT_BIAS + FRACTION_BITS + 2) * octave ? -2 * EXPONENT_BIAS * octave : capped;
}

/* Leaves r to the caller. */
SCL_INLINE struct octaves count_octaves(gentype x, gentype octaves_per_unit)
{
    gentype sum = muladd(x, octaves_per_unit, ROUNDER + 2 * EXPONENT_BIAS);
    return (struct octaves){sum - (ROUNDER + 2 * EXPONENT_BIAS), to_bits(sum), 0};
}

/* Splits x + low, where `low` is small and x is within the limits. */
SCL_INLINE struct octaves split_octaves(gentype x, gentype low)
{
    struct octaves split = count_octaves(x, REAL(M_LOG2E));
    split.r = muladd(split.n, -LN2_LOW, muladd(split.n, -LN2_HIGH, x)) + low;
    return split;
}

/* Adding this changes nothing, so the addition folds away. */
#define NO_LOW_PART REAL(-0.0)

/* (e^r - 1 - r) / r^2 */
SCL_INLINE gentype exp_tail(gentype r)
{
    return BY_PRECISION(POLYNOMIAL(r, 0.49999997F, 0.166665465F, 0.0416674353F, 0.00836625975F, 0.00138706609F),
                        POLYNOMIAL(r, 0.5000000000000006, 0.16666666666666646, 0.04166666666657611,
                                   0.008333333333361828, 0.0013888888931458511, 0.00019841269767000054,
                                   2.4801505519280457e-05, 2.7557372044363977e-06, 2.762592659674226e-07,
                                   2.5063322319427305e-08));
}

SCL_INLINE gentype expm1_reduced(gentype r)
{
    return muladd(r * r, exp_tail(r), r);
}

SCL_INLINE gentype exp_reduced(gentype r)
{
    return muladd(muladd(exp_tail(r), r, 1), r, 1);
}

/* 2^n, if that is a normal number. */
SCL_INLINE gentype normal_scale(ugentype biased)
{
    return from_bits((biased - EXPONENT_BIAS) << FRACTION_BITS);
}

/* In two steps, so that denormal results round once and the largest do not overflow early. */
SCL_INLINE gentype scale_by_octaves(gentype x, ugentype biased)
{
    ugentype first = biased >> 1 << FRACTION_BITS;
    return x * from_bits(first) * from_bits((biased << FRACTION_BITS) - first);
}

SCL_INLINE gentype exp_of(struct octaves split)
{
    return scale_by_octaves(exp_reduced(split.r), split.biased);
}
