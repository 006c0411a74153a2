/* The references that the C library lacks, and the table. */
#include "tests/builtins/functions.h"

#include <limits.h>
#include <math.h>

static long double sin_pi(long double x)
{
    long double rest = remainderl(x, 2), folded = fabsl(rest) > 0.5L ? copysignl(1, rest) - rest : rest;
    return folded == 0 ? copysignl(0, x) : sinl(folded * M_PIl);
}

static long double cos_pi(long double x)
{
    return sinl((0.5L - fabsl(remainderl(x, 2))) * M_PIl);
}

static long double fraction(long double x, enum precision precision)
{
    if (isinf(x) || x == 0)
        return copysignl(0, x);
    return isnan(x) ? x : fminl(x - floorl(x), 1 - ldexpl(1, -digits[precision]));
}

static long double neighbour(long double x, long double y, enum precision precision)
{
    int greatest = greatest_exponent[precision];
    if (isunordered(x, y) || x == y)
        return isnan(x) ? x : y;
    if (isinf(x))
        x = copysignl(ldexpl(1, greatest + 1), x);
    int exponent = ilogbl(nextafterl(x, y));
    long double step = ldexpl(1, (exponent < 1 - greatest ? 1 - greatest : exponent) - digits[precision] + 1);
    long double result = isgreater(y, x) ? x + step : x - step;
    return result == 0 ? copysignl(0, x) : result;
}

static long double low_quotient(long double x, long double y)
{
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;
    long double rest = fmodl(fabsl(x), 128 * fabsl(y));
    int quotient = (int)rintl((rest - remainderl(rest, y)) / fabsl(y)) % 128;
    return !signbit(x) == !signbit(y) ? quotient : -quotient;
}

static long double root(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static long double gamma_sign(long double x)
{
    int sign;
    lgammal_r(x, &sign);
    return isnan(x) || (x <= 0 && x == floorl(x)) ? 0 : sign;
}

#define FUNCTION(name, expression, reference, ...)                                                                     \
    static long double reference_##name(struct inputs in, enum precision precision)                                    \
    {                                                                                                                  \
        long double x = in.x, y = in.y, z = in.z;                                                                      \
        int n = in.n;                                                                                                  \
        (void)y, (void)z, (void)n, (void)precision;                                                                    \
        return reference;                                                                                              \
    }
#include "tests/builtins/functions.def"
#undef FUNCTION

const struct function functions[] = {
#define FUNCTION(name, expression, reference, ...) {#name, expression, reference_##name, {__VA_ARGS__}},
#include "tests/builtins/functions.def"
};

const size_t function_count = sizeof functions / sizeof *functions;
