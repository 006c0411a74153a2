/* The steps of log(x) = e ln(2) + log(1 + f), where 1 + f is between sqrt(1/2) and sqrt(2). */
#pragma once

#include "builtins/approximation.h"

struct binade {
    gentype e, f;
};

/* If x is not positive and finite, e is its logarithm, and f is some finite number. */
SCL_INLINE struct binade split_binade(gentype x)
{
    const ugentype lowest = to_bits(REAL(M_SQRT1_2));
    const gentype unit = power_of_two(FRACTION_BITS);
    gentype offset = unit + EXPONENT_BIAS;
    if (SCL_RARELY(!is_positive_normal(x))) {
        gentype if_positive = x < 1 ? offset + FRACTION_BITS : -x, otherwise = x == 0 ? REAL(INFINITY) : REAL(NAN);
        offset = x > 0 ? if_positive : otherwise;
        x = at_most(magnitude(x), 1) * unit;
        x = x > 0 ? x : 1;
    }
    ugentype bits = to_bits(x) + (to_bits(REAL(1)) - lowest);
    /* Most vector units cannot convert a long, so the exponent becomes a number as the low bits of `unit`. */
    return (struct binade){from_bits(to_bits(unit) | bits >> FRACTION_BITS) - offset,
                           from_bits((bits & FRACTION_MASK) + lowest) - 1};
}

/* With s = f / (2 + f) and z = s^2, log(1 + f) = 2 atanh(s) = 2 s + 2/3 s^3 + s^5 atanh_tail(z). */
SCL_INLINE gentype atanh_tail(gentype z)
{
    return BY_PRECISION(POLYNOMIAL(z, 0.400001526F, 0.285470903F, 0.234196335F),
                        POLYNOMIAL(z, 0.40000000000002256, 0.2857142857009958, 0.2222222251992446, 0.18181784366913298,
                                   0.15386757342022647, 0.13256817491816172, 0.13196331019151686));
}
