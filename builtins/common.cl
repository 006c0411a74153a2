/* Common functions. */
#include "builtins/min_max.h"
#include "builtins/real.h"

/* Half is too coarse for a chain of operations. */
#if GENTYPE_BITS == 16
typedef float working;
#else
typedef gentype working;
#endif

SCL_BUILTIN gentype clamp(gentype x, gentype least, gentype greatest)
{
    return lesser_number(greater_number(x, least), greatest);
}

SCL_BUILTIN gentype degrees(gentype radians)
{
    return radians * (working)(180 / M_PI);
}

SCL_BUILTIN gentype radians(gentype degrees)
{
    return degrees * (working)(M_PI / 180);
}

SCL_BUILTIN gentype mix(gentype x, gentype y, gentype blend)
{
#pragma OPENCL FP_CONTRACT ON
    return x + ((working)y - x) * blend;
}

SCL_BUILTIN gentype step(gentype edge, gentype x)
{
    return x < edge ? REAL(0) : REAL(1);
}

SCL_BUILTIN gentype smoothstep(gentype low, gentype high, gentype x)
{
#pragma OPENCL FP_CONTRACT ON
    working t = ((working)x - low) / ((working)high - low);
    t = t > 0 ? t : 0;
    t = t < 1 ? t : 1;
    return t * t * (3 - 2 * t);
}

SCL_BUILTIN gentype sign(gentype x)
{
    return is_nan(x) ? REAL(0) : with_sign_of(x == 0 ? REAL(0) : REAL(1), x);
}
