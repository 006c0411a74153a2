/* Inverse trigonometric functions. */
#include "builtins/approximation.h"

/* For t from 0 to 1. Programs compute pi from atan(1), so that is correctly rounded. */
SCL_INLINE gentype atan_reduced(gentype t)
{
    gentype z = t * t;
    gentype tail =
        BY_PRECISION(POLYNOMIAL(z, -0.333331525F, 0.199937671F, -0.14211008F, 0.106658205F, -0.0755127072F,
                                0.0431862809F, -0.0163390022F, 0.00290931086F),
                     POLYNOMIAL(z, -0.3333333333333186, 0.19999999999755197, -0.14285714271342304, 0.11111110678918806,
                                -0.09090901237783429, 0.07692212953217853, -0.06665860516193158, 0.05877308532979415,
                                -0.05239235871200576, 0.04673957941149584, -0.040926569765828695, 0.03406813402757703,
                                -0.02582720842586708, 0.016978398057850154, -0.009184745717783266, 0.003855992371722454,
                                -0.0011640285958059646, 0.00022299611905095732, -2.025343516252359e-05));
    return t == 1 ? REAL(M_PI_4) : muladd(t * z, tail, t);
}

SCL_BUILTIN gentype atan(gentype x)
{
    gentype size = magnitude(x), inverse = 1 / size, angle = atan_reduced(size > 1 ? inverse : size);
    return with_sign_of(size > 1 ? REAL(M_PI_2) - angle : angle, x);
}

SCL_BUILTIN gentype atan2(gentype y, gentype x)
{
    gentype rise = magnitude(y), run = magnitude(x);
    bool is_steep = rise > run;
    gentype slope = (is_steep ? run : rise) / (is_steep ? rise : run);
    /* Two zeros, or two infinities, have no quotient. */
    gentype angle = atan_reduced(rise != run ? slope : run == 0 ? 0 : 1);
    angle = is_steep ? REAL(M_PI_2) - angle : angle;
    return with_sign_of(has_sign_bit(x) ? REAL(M_PI) - angle : angle, y);
}

/* asin(size) up to 1/2. Beyond that, asin(sqrt((1 - size) / 2)), which is half of acos(size). */
SCL_INLINE gentype asin_folded(gentype size)
{
    gentype z = size > REAL(0.5) ? muladd(size, REAL(-0.5), REAL(0.5)) : size * size, root = square_root(z);
    gentype s = size > REAL(0.5) ? root : size;
    return muladd(
        s * z,
        BY_PRECISION(POLYNOMIAL(z, 0.166667521F, 0.0749530941F, 0.0454691537F, 0.0241847411F, 0.0421583988F),
                     POLYNOMIAL(z, 0.16666666666665408, 0.0750000000033715, 0.04464285682821032, 0.03038195914202717,
                                0.022371757925095156, 0.017359706708285176, 0.013885215743718886, 0.012169344439738087,
                                0.006527386954960494, 0.01952990713035641, -0.016226852837298102, 0.03191403565713674)),
        s);
}

SCL_BUILTIN gentype asin(gentype x)
{
    gentype angle = asin_folded(magnitude(x));
    return with_sign_of(magnitude(x) > REAL(0.5) ? muladd(angle, -2, REAL(M_PI_2)) : angle, x);
}

SCL_BUILTIN gentype acos(gentype x)
{
    gentype angle = with_sign_of(asin_folded(magnitude(x)), x);
    return magnitude(x) > REAL(0.5) ? muladd(angle, 2, x < 0 ? REAL(M_PI) : 0) : REAL(M_PI_2) - angle;
}

SCL_BUILTIN gentype asinpi(gentype x)
{
    return asin(x) * REAL(M_1_PI);
}

SCL_BUILTIN gentype acospi(gentype x)
{
    return acos(x) * REAL(M_1_PI);
}

SCL_BUILTIN gentype atanpi(gentype x)
{
    return atan(x) * REAL(M_1_PI);
}

SCL_BUILTIN gentype atan2pi(gentype y, gentype x)
{
    return atan2(y, x) * REAL(M_1_PI);
}
