/* The error and gamma functions. */
#include "builtins/math/exponential.h"

SCL_QUERY gentype SLEEF(tgamma, u10)(gentype);
SCL_QUERY gentype SLEEF(lgamma, u10)(gentype);
SCL_BUILTIN gentype log(gentype);

/* erfc(x) e^(x^2) is smooth in 1 / (3 + x). From 27.5 on, the result is zero. */
SCL_INLINE gentype erfc_positive(gentype x)
{
    x = at_most(x, REAL(27.5));
    gentype t = 3 / (3 + x), u = muladd(t, 2, -1), square = x * x;
    struct octaves split = split_octaves(limit_octaves(-square, REAL(M_LN2)), cancel(-x, x, square));
    gentype smooth =
        t *
        BY_PRECISION(POLYNOMIAL(u, 0.358002305F, 0.294464797F, 0.196742147F, 0.103489108F, 0.0398505479F,
                                0.00894321874F, -0.000436290575F, -0.00101137022F, -0.000128847299F, 8.43445887e-05F),
                     POLYNOMIAL(u, 0.3580023023627799, 0.29446481772329414, 0.19674278570136505, 0.10348908730023458,
                                0.039842587095877915, 0.008942411540070857, -0.0004041388781089829,
                                -0.0010113539802719972, -0.00018276987277096704, 9.225912539158072e-05,
                                3.58536883264759e-05, -1.0131980714973591e-05, -5.8230505221686655e-06,
                                1.5808473745941761e-06, 9.208795439959699e-07, -3.286291542936572e-07,
                                -1.3506235050457212e-07, 7.246149365239325e-08, 1.5129010097888973e-08,
                                -1.282617003622597e-08, -7.315430152292497e-10, 1.1568441510462935e-09));
    return scale_by_octaves(muladd(smooth, expm1_reduced(split.r), smooth), split.biased);
}

SCL_BUILTIN gentype erf(gentype x)
{
    gentype z = x * x;
    gentype near = muladd(
        x,
        BY_PRECISION(
            POLYNOMIAL(z, 0.128379121F, -0.37612319F, 0.112801135F, -0.0267092176F, 0.00491491472F, -0.000561994791F),
            POLYNOMIAL(z, 0.12837916709551256, -0.37612638903183343, 0.11283791670936949, -0.02686617064195855,
                       0.005223977596726496, -0.0008548325484237606, 0.00012055280461363865, -1.4924464664035398e-05,
                       1.6444134175873707e-06, -1.618382816574386e-07, 1.361581933670308e-08, -7.605828150989342e-10)),
        x);
    /* The logarithm of erfc, which need only be as precise as its share of the result. */
    gentype u = at_most(magnitude(x), BY_PRECISION(4, 6)) - 1;
    gentype logarithm = BY_PRECISION(
        POLYNOMIAL(u, -1.8496058F, -2.63894343F, -0.84339112F, -0.0404752195F, 0.00834830571F, -0.000884517562F),
        POLYNOMIAL(u, -1.8496055099332496, -2.6389675142343547, -0.8431072563807303, -0.04156109761551698, 0.010033821187981833, -0.0019778784212845075, 0.00023723337522692952, 2.650013821566702e-05, -2.754789530226993e-05, 1.0097760339781423e-05, -2.5087984045951204e-06, 4.469059947122755e-07, -5.462936928591737e-08, 4.059035948898891e-09, -1.3526048865436028e-10));
    struct octaves split = split_octaves(logarithm, NO_LOW_PART);
    gentype far = muladd(-exp_reduced(split.r), normal_scale(split.biased), 1);
    return magnitude(x) < 1 ? near : with_sign_of(far, x);
}

SCL_BUILTIN gentype erfc(gentype x)
{
    gentype tail = erfc_positive(magnitude(x));
    return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}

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
