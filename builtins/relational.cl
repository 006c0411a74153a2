/* Relational functions.
 *
 * Truth is 1 in a scalar, but all ones or the top bit in a vector. So these have a second form, element_NAME, from
 * which the vector overloads are derived.
 */
#include "builtins/gentype.h"

SCL_BUILTIN gentype bitselect(gentype a, gentype b, gentype mask)
{
    return from_bits(to_bits(a) ^ ((to_bits(a) ^ to_bits(b)) & to_bits(mask)));
}

#define SELECT(condition_type)                                                                                         \
    SCL_BUILTIN gentype select(gentype a, gentype b, condition_type condition)                                         \
    {                                                                                                                  \
        return condition ? b : a;                                                                                      \
    }                                                                                                                  \
    SCL_BUILTIN gentype element_select(gentype a, gentype b, condition_type condition)                                 \
    {                                                                                                                  \
        return (igentype)condition < 0 ? b : a;                                                                        \
    }

SELECT(igentype)
SELECT(ugentype)

#if GENTYPE_IS_REAL
#include "builtins/real.h"

#define TEST(name, parameters, holds)                                                                                  \
    SCL_BUILTIN int name parameters                                                                                    \
    {                                                                                                                  \
        return holds;                                                                                                  \
    }                                                                                                                  \
    SCL_BUILTIN igentype element_##name parameters                                                                     \
    {                                                                                                                  \
        return -(igentype)(holds);                                                                                     \
    }

TEST(isequal, (gentype x, gentype y), x == y)
TEST(isnotequal, (gentype x, gentype y), x != y)
TEST(isgreater, (gentype x, gentype y), x > y)
TEST(isgreaterequal, (gentype x, gentype y), x >= y)
TEST(isless, (gentype x, gentype y), x < y)
TEST(islessequal, (gentype x, gentype y), x <= y)
TEST(islessgreater, (gentype x, gentype y), __builtin_islessgreater(x, y))
TEST(isordered, (gentype x, gentype y), !__builtin_isunordered(x, y))
TEST(isunordered, (gentype x, gentype y), __builtin_isunordered(x, y))
TEST(isfinite, (gentype x), is_finite(x))
TEST(isinf, (gentype x), is_infinite(x))
TEST(isnan, (gentype x), is_nan(x))
TEST(isnormal, (gentype x), is_finite(x) && magnitude(x) >= LEAST_NORMAL)
TEST(signbit, (gentype x), has_sign_bit(x))

#elif GENTYPE_IS_SIGNED

#define REDUCTION(name, operator)                                                                                      \
    SCL_BUILTIN int name(gentype x)                                                                                    \
    {                                                                                                                  \
        return x < 0;                                                                                                  \
    }                                                                                                                  \
    SCL_BUILTIN int name(gentype2 x)                                                                                   \
    {                                                                                                                  \
        return (x.x operator x.y) < 0;                                                                                 \
    }                                                                                                                  \
    SCL_BUILTIN int name(gentype3 x)                                                                                   \
    {                                                                                                                  \
        return (x.x operator x.y operator x.z) < 0;                                                                    \
    }                                                                                                                  \
    HALVES(name, operator, gentype4)                                                                                   \
    HALVES(name, operator, gentype8)                                                                                   \
    HALVES(name, operator, gentype16)

#define HALVES(name, operator, vector)                                                                                 \
    SCL_BUILTIN int name(vector x)                                                                                     \
    {                                                                                                                  \
        return name(x.lo operator x.hi);                                                                               \
    }

REDUCTION(any, |)
REDUCTION(all, &)
#endif
