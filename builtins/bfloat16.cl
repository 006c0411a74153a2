/* Intel's conversions of bfloat16, which is the upper half of a float, and is kept in a ushort. */
#include "builtins/builtin.h"

#ifdef SCL_FOR_PROGRAMS
#if defined(__SCL_DECLARES_INTEL) && defined(cl_intel_bfloat16_conversions)
#define __SCL_BFLOAT16(width)                                                                                          \
    __SCL_DECLARE ushort##width intel_convert_bfloat16##width##_as_ushort##width(float##width);                        \
    __SCL_DECLARE float##width intel_convert_as_bfloat16##width##_float##width(ushort##width);
__SCL_BFLOAT16()
__SCL_BFLOAT16(2)
__SCL_BFLOAT16(3)
__SCL_BFLOAT16(4)
__SCL_BFLOAT16(8)
__SCL_BFLOAT16(16)
#endif
#endif /* SCL_FOR_PROGRAMS */

#define CAST(value, type) (type)(value)

/* It rounds to the nearest even. A NaN is made quiet, so that it stays one without its lower half. */
#define CONVERSIONS(width, convert)                                                                                    \
    SCL_BUILTIN ushort##width intel_convert_bfloat16##width##_as_ushort##width(float##width x)                         \
    {                                                                                                                  \
        uint##width bits = as_uint##width(x);                                                                          \
        return convert((x != x ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16, ushort##width);         \
    }                                                                                                                  \
    SCL_BUILTIN float##width intel_convert_as_bfloat16##width##_float##width(ushort##width x)                          \
    {                                                                                                                  \
        return as_float##width(convert(x, uint##width) << 16);                                                         \
    }

CONVERSIONS(, CAST)
CONVERSIONS(2, __builtin_convertvector)
CONVERSIONS(3, __builtin_convertvector)
CONVERSIONS(4, __builtin_convertvector)
CONVERSIONS(8, __builtin_convertvector)
CONVERSIONS(16, __builtin_convertvector)
