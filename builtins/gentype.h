/* The scalar type that a file is being compiled for, and its relatives. */
#pragma once

#include "builtins/builtin.h"

/* Each row: bits, is signed, is floating-point, then the signed and the unsigned integer of that size. */
#define SCL_TYPE_char(column) column(8, 1, 0, char, uchar)
#define SCL_TYPE_uchar(column) column(8, 0, 0, char, uchar)
#define SCL_TYPE_short(column) column(16, 1, 0, short, ushort)
#define SCL_TYPE_ushort(column) column(16, 0, 0, short, ushort)
#define SCL_TYPE_int(column) column(32, 1, 0, int, uint)
#define SCL_TYPE_uint(column) column(32, 0, 0, int, uint)
#define SCL_TYPE_long(column) column(64, 1, 0, long, ulong)
#define SCL_TYPE_ulong(column) column(64, 0, 0, long, ulong)
#define SCL_TYPE_half(column) column(16, 1, 1, short, ushort)
#define SCL_TYPE_float(column) column(32, 1, 1, int, uint)
#define SCL_TYPE_double(column) column(64, 1, 1, long, ulong)

#define SCL_COLUMN_1(a, b, c, d, e) a
#define SCL_COLUMN_2(a, b, c, d, e) b
#define SCL_COLUMN_3(a, b, c, d, e) c
#define SCL_COLUMN_4(a, b, c, d, e) d
#define SCL_COLUMN_5(a, b, c, d, e) e

#define gentype SCL_VARIANT
#define GENTYPE_BITS SCL_JOIN(SCL_TYPE_, gentype)(SCL_COLUMN_1)
#define GENTYPE_IS_SIGNED SCL_JOIN(SCL_TYPE_, gentype)(SCL_COLUMN_2)
#define GENTYPE_IS_REAL SCL_JOIN(SCL_TYPE_, gentype)(SCL_COLUMN_3)
typedef SCL_JOIN(SCL_TYPE_, gentype)(SCL_COLUMN_4) igentype;
typedef SCL_JOIN(SCL_TYPE_, gentype)(SCL_COLUMN_5) ugentype;

#define gentype2 SCL_JOIN(gentype, 2)
#define gentype3 SCL_JOIN(gentype, 3)
#define gentype4 SCL_JOIN(gentype, 4)
#define gentype8 SCL_JOIN(gentype, 8)
#define gentype16 SCL_JOIN(gentype, 16)

#define SIGN_BIT ((ugentype)((ugentype)1 << (GENTYPE_BITS - 1)))

#if GENTYPE_IS_REAL
#define GENTYPE_GREATEST ((gentype)INFINITY)
#define GENTYPE_LEAST ((gentype)(-INFINITY))
#else
#define GENTYPE_LEAST ((gentype)(GENTYPE_IS_SIGNED ? SIGN_BIT : 0))
#define GENTYPE_GREATEST ((gentype)~GENTYPE_LEAST)
#endif

SCL_INLINE ugentype to_bits(gentype x)
{
    return __builtin_astype(x, ugentype);
}

SCL_INLINE gentype from_bits(ugentype bits)
{
    return __builtin_astype(bits, gentype);
}

/* Each of these is one instruction. If either argument is NaN, the result is `x`. */
SCL_INLINE gentype at_least(gentype x, gentype limit)
{
    return x < limit ? limit : x;
}

SCL_INLINE gentype at_most(gentype x, gentype limit)
{
    return limit < x ? limit : x;
}
