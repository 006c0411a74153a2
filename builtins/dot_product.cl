/* Dot products of four bytes. No sum can overflow before the accumulator is added. */
#include "builtins/builtin.h"

#ifdef SCL_FOR_PROGRAMS
#if defined(cl_khr_integer_dot_product) && !defined(__opencl_c_integer_dot_product_input_4x8bit)
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
#endif
#endif /* SCL_FOR_PROGRAMS */

#define DOT(result, left, right, signs)                                                                                \
    SCL_BUILTIN result dot(left a, right b)                                                                            \
    {                                                                                                                  \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                                          \
    }                                                                                                                  \
    SCL_BUILTIN result dot_acc_sat(left a, right b, result sum)                                                        \
    {                                                                                                                  \
        return __builtin_elementwise_add_sat(dot(a, b), sum);                                                          \
    }                                                                                                                  \
    SCL_BUILTIN result dot_4x8packed_##signs##_##result(uint a, uint b)                                                \
    {                                                                                                                  \
        return dot(UNPACK(left, a), UNPACK(right, b));                                                                 \
    }                                                                                                                  \
    SCL_BUILTIN result dot_acc_sat_4x8packed_##signs##_##result(uint a, uint b, result sum)                            \
    {                                                                                                                  \
        return dot_acc_sat(UNPACK(left, a), UNPACK(right, b), sum);                                                    \
    }

#define UNPACK(type, word) (type)(word, word >> 8, word >> 16, word >> 24)

DOT(uint, uchar4, uchar4, uu)
DOT(int, char4, char4, ss)
DOT(int, uchar4, char4, us)
DOT(int, char4, uchar4, su)
