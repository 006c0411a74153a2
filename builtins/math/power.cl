/* Powers and roots. */
#include "builtins/math/exponential.h"
#include "builtins/math/logarithm.h"

/* A number with about twice the precision, as a sum. */
struct pair {
    gentype high, low;
};

/* Requires: |x| >= |y|, or x is zero. */
SCL_INLINE struct pair add_exactly(gentype x, gentype y)
{
    gentype sum = x + y;
    return (struct pair){sum, x - sum + y};
}

SCL_INLINE struct pair multiply(struct pair x, gentype y)
{
    gentype product = x.high * y;
    return (struct pair){product, muladd(x.low, y, cancel(x.high, y, -product))};
}

/* 2 atanh(s) - 2 s. It is a hundredth of the whole, so in float its own rounding errors do not matter. */
SCL_INLINE struct pair atanh_excess(gentype s)
{
    gentype z = s * s;
#if GENTYPE_BITS == 32
    return (struct pair){z * s * muladd(z, atanh_tail(z), 2.0F / 3), -0.0F};
#else
    struct pair cube = multiply(multiply((struct pair){s, -0.0}, s), s), term = multiply(cube, 2.0 / 3);
    const double two_thirds_low = 0x1.5555555555555p-55;
    return (struct pair){term.high, muladd(cube.high, muladd(z, atanh_tail(z), two_thirds_low), term.low)};
#endif
}

/* An exponential multiplies its argument's error by up to 745, so this logarithm has that much more precision. */
SCL_INLINE struct pair precise_log(gentype x)
{
    struct binade split = split_binade(x);
    gentype inverse = 1 / (2 + split.f), s = split.f * inverse;
    gentype s_low = cancel(-s, split.f, split.f - 2 * s) * inverse;
    struct pair excess = atanh_excess(s);
    gentype low = muladd(split.e, LN2_LOW, muladd(muladd(s * s, 2, 2), s_low, excess.low));

    struct pair fraction = add_exactly(2 * s, excess.high);
    struct pair whole = add_exactly(split.e * LN2_HIGH, fraction.high);
    struct pair result = add_exactly(whole.high, whole.low + fraction.low + low);
    return (struct pair){is_finite(split.e) ? result.high : split.e, result.low};
}

/* e^(y log(x)), with the special values that follow from that. */
SCL_INLINE gentype raise(gentype x, struct pair y)
{
    struct pair logarithm = precise_log(x), product = multiply(logarithm, y.high);
    gentype limited = limit_octaves(product.high, REAL(M_LN2)), low = muladd(logarithm.high, y.low, product.low);
    return exp_of(split_octaves(limited, limited == product.high ? low : 0));
}

/* These exponents take at most three multiplications, which is all that remains if the exponent is a constant. */
enum { LEAST_SIMPLE = -1, GREATEST_SIMPLE = 8 };

SCL_INLINE gentype multiply_out(gentype x, int n)
{
    gentype square = x * x, fourth = square * square, inverse = 1 / x;
    gentype product = (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? fourth : 1);
    return n < 0 ? inverse : n == 8 ? fourth * fourth : product;
}

SCL_INLINE struct pair pair_of(int n)
{
    return add_exactly((gentype)(n & ~255), (gentype)(n & 255));
}

#if GENTYPE_BITS == 32
/* In base 2 the exponent of x is exact, and that of the result comes off exactly. The low part of this logarithm is up
 * to a hundredth of the whole, which float can afford and double cannot. */
SCL_INLINE struct pair binary_log(float x)
{
    const float slope = 2 * M_LOG2E_F, slope_low = 0x1.4ae0cp-25F;
    struct binade split = split_binade(x);
    float inverse = 1 / (2 + split.f), s = split.f * inverse, z = s * s;
    float s_low = cancel(-s, split.f, muladd(s, -2, split.f)) * inverse;
    float high = muladd(s, slope, split.e), low = cancel(s, slope, split.e - high);
    low = muladd(s_low, muladd(z, slope, slope), low);
    return (struct pair){high, muladd(s, POLYNOMIAL(z, slope_low, 0.961796701F, 0.577078819F, 0.411927283F, 0.336489528F), low)};
}

SCL_BUILTIN float powr(float x, float y)
{
    struct pair logarithm = binary_log(x);
    float octaves = y * (logarithm.high + logarithm.low);
    struct octaves split = count_octaves(octaves, 1);
    float r = muladd(y, logarithm.low, cancel(y, logarithm.high, -split.n));
    float fraction = POLYNOMIAL(r, 1, 0.693147182F, 0.240226477F, 0.0555035993F, 0.00961850584F, 0.00133908063F, 0.000153264715F);
    float result = scale_by_octaves(fraction, split.biased);
    if (SCL_RARELY(!(magnitude(octaves) < 2 * EXPONENT_BIAS - 4))) {
        float side = y * logarithm.high;
        result = side > 0 ? INFINITY : side < 0 ? 0 : NAN;
    }
    return result;
}
#else
SCL_BUILTIN double powr(double x, double y)
{
    return raise(x, (struct pair){y, 0});
}
#endif

/* Turns |x|^y into x^y. */
SCL_INLINE gentype allow_for_sign(gentype result, gentype x, gentype y)
{
    gentype halved = REAL(0.5) * y;
    bool is_whole = __builtin_elementwise_rint(y) == y;
    bool is_odd = is_whole && __builtin_elementwise_rint(halved) != halved;
    result = is_odd ? with_sign_of(result, x) : result;
    result = x < 0 && is_finite(x) && !is_whole ? REAL(NAN) : result;
    return x == -1 && is_infinite(y) ? 1 : result;
}

SCL_BUILTIN gentype pow(gentype x, gentype y)
{
    gentype near = at_most(at_least(__builtin_elementwise_rint(y), LEAST_SIMPLE), GREATEST_SIMPLE);
    if (SCL_RARELY(y == near))
        return multiply_out(x, (int)near);
    if (SCL_RARELY(y == REAL(0.5)))
        return is_infinite(x) ? REAL(INFINITY) : magnitude(square_root(x));
    gentype result = powr(magnitude(x), y);
    if (SCL_RARELY(has_sign_bit(x) | !is_finite(y)))
        result = x == 1 ? 1 : allow_for_sign(result, x, y);
    return result;
}

SCL_BUILTIN gentype pown(gentype x, int n)
{
    if (SCL_RARELY((n >= LEAST_SIMPLE) && (n <= GREATEST_SIMPLE)))
        return multiply_out(x, n);
    gentype result = raise(magnitude(x), pair_of(n));
    return n & 1 ? with_sign_of(result, x) : result;
}

SCL_BUILTIN gentype rootn(gentype x, int n)
{
    struct pair degree = pair_of(n);
    gentype inverse = 1 / degree.high;
    gentype low = muladd(-inverse, degree.low, cancel(-inverse, degree.high, 1)) * inverse;
    gentype result = raise(n & 1 ? magnitude(x) : x, (struct pair){inverse, low});
    return n == 0 ? REAL(NAN) : n & 1 ? with_sign_of(result, x) : result;
}

SCL_BUILTIN gentype rsqrt(gentype x)
{
    gentype result = inverse_root(x);
    if (SCL_RARELY(!is_positive_normal(x)))
        result = 1 / square_root(x);
    return result;
}

/* A third of the bits is a third of the logarithm. A series improves that guess at the inverse root, and one step of
 * Newton's method finishes. */
SCL_BUILTIN gentype cbrt(gentype x)
{
    enum { SHIFT = GENTYPE_BITS - 32, LIFT = 18 };
    bool is_denormal = magnitude(x) < LEAST_NORMAL;
    gentype size = magnitude(x) * (is_denormal ? power_of_two(3 * LIFT) : 1);
    int third = (int)((gentype)(int)(to_bits(size) >> SHIFT) * REAL(1.0 / 3));
    gentype inverse = from_bits((ugentype)(BY_PRECISION(0x54a23000, 0x553ef100) - third) << SHIFT);
#pragma unroll
    for (int i = 0; i < BY_PRECISION(1, 2); i++) {
        gentype error = muladd(-size * inverse, inverse * inverse, 1);
        inverse = muladd(inverse * error, POLYNOMIAL(error, REAL(1.0 / 3), REAL(2.0 / 9), REAL(14.0 / 81)), inverse);
    }
    gentype root = size * inverse * inverse;
    root = muladd(size / (root * root) - root, REAL(1.0 / 3), root) * (is_denormal ? power_of_two(-LIFT) : 1);
    return x == 0 || is_infinite(x) ? x : with_sign_of(root, x);
}

SCL_BUILTIN gentype hypot(gentype x, gentype y)
{
    gentype scale = scale_near(at_least(magnitude(x), magnitude(y)));
    gentype a = x * invert_scale(scale), b = y * invert_scale(scale);
    return is_infinite(x) || is_infinite(y) ? REAL(INFINITY) : square_root(muladd(a, a, b * b)) * scale;
}
