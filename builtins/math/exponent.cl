/* The exact functions that take a number's exponent apart from its fraction. */
#include "builtins/real.h"

SCL_INLINE bool is_ordinary(gentype x)
{
    return is_finite(x) && (x != 0);
}

/* |x| = digits * 2^(exponent - FRACTION_BITS), and the top bit of `digits` is at FRACTION_BITS. */
struct parts {
    ugentype digits;
    int exponent;
};

SCL_INLINE struct parts take_apart(gentype x)
{
    bool is_denormal = magnitude(x) < LEAST_NORMAL;
    ugentype bits = to_bits(magnitude(is_denormal ? x * power_of_two(FRACTION_BITS) : x));
    return (struct parts){(bits & FRACTION_MASK) | (FRACTION_MASK + 1),
                          (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS - (is_denormal ? FRACTION_BITS : 0)};
}

SCL_BUILTIN gentype frexp(gentype x, int *exponent)
{
    struct parts parts = take_apart(x);
    *exponent = is_ordinary(x) ? parts.exponent + 1 : 0;
    return is_ordinary(x) ? with_sign_of(from_bits(to_bits(REAL(0.5)) | (parts.digits & FRACTION_MASK)), x) : x;
}

SCL_BUILTIN int ilogb(gentype x)
{
    _Static_assert(FP_ILOGBNAN == INT_MAX, "NaN and infinity have one result");
    return is_ordinary(x) ? take_apart(x).exponent : x == 0 ? FP_ILOGB0 : INT_MAX;
}

SCL_BUILTIN gentype logb(gentype x)
{
    return is_ordinary(x) ? (gentype)take_apart(x).exponent : x == 0 ? REAL(-INFINITY) : magnitude(x);
}

/* Three factors reach from any number to any other. A step down stops short of the denormals unless the result is
 * zero anyway, so only the last product rounds. */
SCL_BUILTIN gentype ldexp(gentype x, int n)
{
    const int least = 1 - EXPONENT_BIAS;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        int step = n > EXPONENT_BIAS ? EXPONENT_BIAS : n < least ? least + FRACTION_BITS + 1 : 0;
        x *= power_of_two(step);
        n -= step;
    }
    return x * power_of_two(n > EXPONENT_BIAS ? EXPONENT_BIAS : n < least ? least : n);
}

struct division {
    gentype rest;  /* Not negative, and below |y|. */
    uint quotient; /* Its low bits. */
};

/* Long division of |x| by |y|, with nearly a fraction's worth of bits in each step. The rounded estimate of a step's
 * quotient is right or one too large, so the rest is small, and it does no harm that its terms wrap. */
SCL_INLINE struct division divide_in_steps(gentype x, gentype y)
{
    if (!is_finite(x) || !(magnitude(y) > 0))
        return (struct division){REAL(NAN), 0};
    if (magnitude(x) < magnitude(y))
        return (struct division){magnitude(x), 0};

    struct parts dividend = take_apart(x), divisor = take_apart(y);
    igentype rest = dividend.digits;
    ugentype quotient = 0;
    int remaining = dividend.exponent - divisor.exponent;
    do {
        int shift = remaining < FRACTION_BITS - 1 ? remaining : FRACTION_BITS - 1;
        ugentype digit = (igentype)((gentype)rest * power_of_two(shift) / (gentype)(igentype)divisor.digits);
        rest = ((ugentype)rest << shift) - digit * divisor.digits;
        quotient = (quotient << shift) + digit - (rest < 0);
        rest += rest < 0 ? divisor.digits : 0;
        remaining -= shift;
    } while (remaining > 0);
    return (struct division){ldexp((gentype)rest, divisor.exponent - FRACTION_BITS), quotient};
}

/* A quotient that the type holds as a whole number is right or one too large, and fma leaves the exact rest. */
SCL_INLINE struct division divide(gentype x, gentype y)
{
    gentype whole = __builtin_elementwise_trunc(magnitude(x) / magnitude(y));
    gentype limit = power_of_two(FRACTION_BITS < 30 ? FRACTION_BITS : 30);
    if (SCL_RARELY(!__scl_has_fma() | !(whole < limit) | is_infinite(y)))
        return divide_in_steps(x, y);
    gentype rest = muladd(-whole, magnitude(y), magnitude(x));
    return (struct division){rest < 0 ? rest + magnitude(y) : rest, (int)whole - (rest < 0)};
}

SCL_BUILTIN gentype fmod(gentype x, gentype y)
{
    return with_sign_of(divide(x, y).rest, x);
}

SCL_BUILTIN gentype remquo(gentype x, gentype y, int *quotient)
{
    struct division division = divide(x, y);
    gentype shortfall = magnitude(y) - division.rest;
    bool rounds_up = (division.rest > shortfall) || ((division.rest == shortfall) && division.quotient % 2);
    int low_bits = (division.quotient + rounds_up) & 127;
    *quotient = has_sign_bit(x) == has_sign_bit(y) ? low_bits : -low_bits;
    gentype rest = rounds_up ? -shortfall : division.rest;
    return has_sign_bit(x) ? -rest : rest;
}

SCL_BUILTIN gentype remainder(gentype x, gentype y)
{
    int quotient;
    return remquo(x, y, &quotient);
}
