/* Geometric functions. */
#include "builtins/real.h"

#if GENTYPE_BITS == 16
/* In float, no square of a half overflows or underflows. */
#define CONVERT(x, type) __builtin_convertvector(x, type)
#define THROUGH_FLOAT(narrow, wide, convert)                                                                           \
    SCL_BUILTIN float dot(wide, wide);                                                                                 \
    SCL_BUILTIN wide normalize(wide);                                                                                  \
    SCL_BUILTIN half dot(narrow p, narrow q)                                                                           \
    {                                                                                                                  \
        return dot(convert(p, wide), convert(q, wide));                                                                \
    }                                                                                                                  \
    SCL_BUILTIN half distance(narrow p, narrow q)                                                                      \
    {                                                                                                                  \
        wide difference = convert(p, wide) - convert(q, wide);                                                         \
        return __builtin_elementwise_sqrt(dot(difference, difference));                                                \
    }                                                                                                                  \
    SCL_BUILTIN half length(narrow p)                                                                                  \
    {                                                                                                                  \
        return distance(p, (narrow)0);                                                                                 \
    }                                                                                                                  \
    SCL_BUILTIN narrow normalize(narrow p)                                                                             \
    {                                                                                                                  \
        return convert(normalize(convert(p, wide)), narrow);                                                           \
    }

#define CAST(x, type) (type)(x)
THROUGH_FLOAT(half, float, CAST)
THROUGH_FLOAT(half2, float2, CONVERT)
THROUGH_FLOAT(half3, float3, CONVERT)
THROUGH_FLOAT(half4, float4, CONVERT)

SCL_BUILTIN float3 cross(float3, float3);

SCL_BUILTIN half3 cross(half3 p, half3 q)
{
    return CONVERT(cross(CONVERT(p, float3), CONVERT(q, float3)), half3);
}

#else
#include "builtins/approximation.h"

SCL_BUILTIN gentype dot(gentype p, gentype q)
{
    return p * q;
}

SCL_BUILTIN gentype dot(gentype2 p, gentype2 q)
{
    return muladd(p.y, q.y, p.x * q.x);
}

SCL_BUILTIN gentype dot(gentype3 p, gentype3 q)
{
    return muladd(p.z, q.z, dot(p.xy, q.xy));
}

SCL_BUILTIN gentype dot(gentype4 p, gentype4 q)
{
    return muladd(p.w, q.w, dot(p.xyz, q.xyz));
}

/* Not fused, so that a vector crossed with itself is exactly zero. */
SCL_BUILTIN gentype3 cross(gentype3 p, gentype3 q)
{
    return p.yzx * q.zxy - p.zxy * q.yzx;
}

SCL_BUILTIN gentype length(gentype p)
{
    return magnitude(p);
}

SCL_BUILTIN gentype distance(gentype p, gentype q)
{
    return magnitude(p - q);
}

SCL_BUILTIN gentype normalize(gentype p)
{
    return __builtin_islessgreater(p, 0) ? with_sign_of(1, p) : p;
}

/* Whether a sum of squares may have overflowed, or lost bits to underflow. */
SCL_INLINE bool needs_scaling(gentype sum)
{
    const ugentype least = to_bits(power_of_two(FRACTION_BITS + 1 - EXPONENT_BIAS));
    return to_bits(sum) - least >= EXPONENT_MASK - least;
}

/* Squares that are out of range come back into it when their roots are multiplied by this. */
SCL_INLINE gentype scale_for(gentype sum)
{
    return sum < 1 ? power_of_two(EXPONENT_BIAS * 3 / 4) : power_of_two(-EXPONENT_BIAS * 3 / 4);
}

#define VECTOR_FUNCTIONS(vector)                                                                                       \
    SCL_BUILTIN gentype length(vector p)                                                                               \
    {                                                                                                                  \
        gentype sum = dot(p, p), result = square_root(sum);                                                            \
        if (SCL_RARELY(needs_scaling(sum))) {                                                                          \
            p *= scale_for(sum);                                                                                       \
            result = square_root(dot(p, p)) * invert_scale(scale_for(sum));                                            \
        }                                                                                                              \
        return result;                                                                                                 \
    }                                                                                                                  \
    SCL_BUILTIN gentype distance(vector p, vector q)                                                                   \
    {                                                                                                                  \
        return length(p - q);                                                                                          \
    }                                                                                                                  \
    SCL_BUILTIN vector normalize(vector p)                                                                             \
    {                                                                                                                  \
        gentype sum = dot(p, p);                                                                                       \
        vector result = p * inverse_root(sum);                                                                         \
        if (SCL_RARELY(needs_scaling(sum))) {                                                                          \
            gentype scale = scale_for(sum);                                                                            \
            vector ones = __builtin_elementwise_abs(p) == REAL(INFINITY) ? (vector)1 : (vector)0;                      \
            if (is_infinite(dot(p * scale, p * scale))) {                                                              \
                p = __builtin_elementwise_copysign(ones, p);                                                           \
                scale = 1;                                                                                             \
            }                                                                                                          \
            sum = dot(p * scale, p * scale);                                                                           \
            /* Scaling down comes last, or a small element would underflow early. */                                   \
            result = p * at_least(scale, 1) * inverse_root(sum == 0 ? 1 : sum) * at_most(scale, 1);                    \
        }                                                                                                              \
        return result;                                                                                                 \
    }

VECTOR_FUNCTIONS(gentype2)
VECTOR_FUNCTIONS(gentype3)
VECTOR_FUNCTIONS(gentype4)
#endif

SCL_BUILTIN gentype4 cross(gentype4 p, gentype4 q)
{
    return (gentype4)(cross(p.xyz, q.xyz), 0);
}

#if GENTYPE_BITS == 32
#define FAST_FUNCTIONS(type)                                                                                           \
    SCL_BUILTIN float fast_length(type p)                                                                              \
    {                                                                                                                  \
        return square_root(dot(p, p));                                                                                 \
    }                                                                                                                  \
    SCL_BUILTIN float fast_distance(type p, type q)                                                                    \
    {                                                                                                                  \
        return fast_length(p - q);                                                                                     \
    }                                                                                                                  \
    SCL_BUILTIN type fast_normalize(type p)                                                                            \
    {                                                                                                                  \
        float sum = dot(p, p), factor = inverse_root(sum);                                                             \
        return p * (sum < LEAST_NORMAL ? 1 : factor);                                                                  \
    }

FAST_FUNCTIONS(float)
FAST_FUNCTIONS(float2)
FAST_FUNCTIONS(float3)
FAST_FUNCTIONS(float4)
#endif
