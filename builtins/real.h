/* The format of a floating-point gentype, and the operations that the processor has for it. */
#pragma once

#include "builtins/gentype.h"

#if GENTYPE_BITS == 16
#define FRACTION_BITS 10
#elif GENTYPE_BITS == 32
#define FRACTION_BITS 23
#else
#define FRACTION_BITS 52
#endif

#define EXPONENT_BIAS ((1 << (GENTYPE_BITS - FRACTION_BITS - 2)) - 1)
#define FRACTION_MASK ((ugentype)(((ugentype)1 << FRACTION_BITS) - 1))
#define EXPONENT_MASK ((ugentype)(~SIGN_BIT & ~FRACTION_MASK))

/* A constant of the type. A bare one would be a double, and would widen the arithmetic around it. */
#define REAL(constant) ((gentype)(constant))

/* Requires: the result is a normal number. */
SCL_INLINE gentype power_of_two(igentype exponent)
{
    return from_bits((ugentype)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

#define LEAST_NORMAL power_of_two(1 - EXPONENT_BIAS)

SCL_INLINE gentype magnitude(gentype x)
{
    return __builtin_elementwise_abs(x);
}

SCL_INLINE gentype with_sign_of(gentype x, gentype sign)
{
    return __builtin_elementwise_copysign(x, sign);
}

SCL_INLINE gentype square_root(gentype x)
{
    return __builtin_elementwise_sqrt(x);
}

SCL_INLINE bool is_nan(gentype x)
{
    return x != x;
}

SCL_INLINE bool is_finite(gentype x)
{
    return magnitude(x) < REAL(INFINITY);
}

SCL_INLINE bool is_infinite(gentype x)
{
    return magnitude(x) == REAL(INFINITY);
}

SCL_INLINE bool has_sign_bit(gentype x)
{
    return (igentype)to_bits(x) < 0;
}

/* x * y + z, fused where the processor can. */
SCL_INLINE gentype muladd(gentype x, gentype y, gentype z)
{
#pragma OPENCL FP_CONTRACT ON
    return x * y + z;
}

/* These ignore a NaN. LLVM's own leave the sign of a zero open, so their bits could differ between engines. With a
 * constant `y`, each is one instruction. */
SCL_INLINE gentype greater_number(gentype x, gentype y)
{
    gentype greater = x > y ? x : y;
    return is_nan(y) ? x : greater;
}

SCL_INLINE gentype lesser_number(gentype x, gentype y)
{
    gentype lesser = x < y ? x : y;
    return is_nan(y) ? x : lesser;
}
