/* The steps of sine and cosine: an angle is a number of quarter turns, and a rest of at most pi / 4. */
#pragma once

#include "builtins/approximation.h"

struct angle {
    ugentype quarters; /* Only the low two bits count. */
    gentype rest;
};

/* The greatest angle that split_angle reduces with full precision, however near a multiple of pi / 2 it is. */
SCL_INLINE gentype greatest_angle(void)
{
    return __scl_has_fma() ? BY_PRECISION(1e5F, 1e9) : BY_PRECISION(500.0F, 1e6);
}

/* Subtracts pi / 2 in pieces. Without fma they must be short, so that the products are exact. */
SCL_INLINE struct angle split_angle(gentype x)
{
    gentype sum = muladd(x, REAL(M_2_PI), ROUNDER), n = sum - ROUNDER;
    gentype fused = muladd(n, -REAL(M_PI_2), x);
    fused = muladd(n, BY_PRECISION(0x1.777a5cp-25F, -0x1.1a62633145c07p-54), fused);
    fused = muladd(n, BY_PRECISION(0x1.ee59dap-50F, 0x1.f1976b7ed8fbcp-110), fused);
    gentype unfused =
        x - n * BY_PRECISION(0x1.922p0F, 0x1.921fb544p0) - n * BY_PRECISION(-0x1.2afp-18F, 0x1.0b4611a6p-34) -
        n * BY_PRECISION(0x1.0b48p-34F, 0x1.3198a2ep-69) - n * BY_PRECISION(-0x1.ee59dap-50F, 0x1.b839a252049c1p-104);
    return (struct angle){to_bits(sum), __scl_has_fma() ? fused : unfused};
}

SCL_INLINE gentype flip_sign(gentype x, ugentype top_bit)
{
    return from_bits(to_bits(x) ^ (top_bit & SIGN_BIT));
}

/* Both polynomials are needed anyway, so the sine and the cosine of one angle cost little more than either. */
SCL_INLINE gentype sine_of(struct angle angle)
{
    gentype r = angle.rest, z = r * r;
    gentype odd = BY_PRECISION(POLYNOMIAL(z, -0.166666538F, 0.00833210442F, -0.000195074594F),
                               POLYNOMIAL(z, -0.16666666666666624, 0.008333333333320423, -0.0001984126982819876,
                                          2.7557313128711003e-06, -2.5050669229776435e-08, 1.5891607189246206e-10));
    gentype even = BY_PRECISION(POLYNOMIAL(z, -0.5F, 0.0416666456F, -0.00138872943F, 2.44294188e-05F),
                                POLYNOMIAL(z, -0.5, 0.04166666666666658, -0.001388888888887097, 2.480158728752797e-05,
                                           -2.755731379157323e-07, 2.0875647491746293e-09, -1.1355744123090395e-11));
    gentype sine = muladd(r * z, odd, r), cosine = muladd(z, even, 1);
    return flip_sign(angle.quarters & 1 ? cosine : sine, angle.quarters << (GENTYPE_BITS - 2));
}

SCL_INLINE gentype cosine_of(struct angle angle)
{
    return sine_of((struct angle){angle.quarters + 1, angle.rest});
}
