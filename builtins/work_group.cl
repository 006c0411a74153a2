/* Work-group collective functions. They share one cell, so each ends with a barrier that frees it for the next. */
#include "builtins/gentype.h"

#ifdef SCL_FOR_PROGRAMS
#ifdef cl_khr_work_group_uniform_arithmetic
#define __SCL_COLLECTIVES(type, operation)                                                                             \
    __SCL_DECLARE type work_group_reduce##operation(type);                                                             \
    __SCL_DECLARE type work_group_scan_inclusive##operation(type);                                                     \
    __SCL_DECLARE type work_group_scan_exclusive##operation(type);
#define __SCL_INTEGER_COLLECTIVES(type)                                                                                \
    __SCL_COLLECTIVES(type, _mul)                                                                                      \
    __SCL_COLLECTIVES(type, _and) __SCL_COLLECTIVES(type, _or) __SCL_COLLECTIVES(type, _xor)
__SCL_INTEGER_COLLECTIVES(int)
__SCL_INTEGER_COLLECTIVES(uint)
__SCL_INTEGER_COLLECTIVES(long)
__SCL_INTEGER_COLLECTIVES(ulong)
__SCL_COLLECTIVES(int, _logical_and)
__SCL_COLLECTIVES(int, _logical_or)
__SCL_COLLECTIVES(int, _logical_xor)
__SCL_COLLECTIVES(float, _mul)
__SCL_COLLECTIVES(double, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SCL_COLLECTIVES(half, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#endif /* SCL_FOR_PROGRAMS */

#define CELL ((local gentype *)__scl_group_cell())

SCL_COLLECTIVE gentype work_group_broadcast(gentype value, size_t x, size_t y, size_t z)
{
    if (__scl_local_linear_id() == (z * __scl_local_size(1) + y) * __scl_local_size(0) + x)
        *CELL = value;
    __scl_barrier();
    value = *CELL;
    __scl_barrier();
    return value;
}

SCL_COLLECTIVE gentype work_group_broadcast(gentype value, size_t x, size_t y)
{
    return work_group_broadcast(value, x, y, 0);
}

SCL_COLLECTIVE gentype work_group_broadcast(gentype value, size_t x)
{
    return work_group_broadcast(value, x, 0, 0);
}

#define ACCUMULATE(operation) SCL_JOIN(__scl_accumulate_##operation##_, gentype)

#define SCANS(name, operation, identity, combine)                                                                      \
    __attribute__((convergent)) gentype ACCUMULATE(operation)(local gentype *, gentype);                               \
    SCL_COLLECTIVE gentype work_group_scan_exclusive_##name(gentype value)                                             \
    {                                                                                                                  \
        if (__scl_local_linear_id() == 0)                                                                              \
            *CELL = identity;                                                                                          \
        gentype before = ACCUMULATE(operation)(CELL, value);                                                           \
        __scl_barrier();                                                                                               \
        return before;                                                                                                 \
    }                                                                                                                  \
    SCL_COLLECTIVE gentype work_group_scan_inclusive_##name(gentype value)                                             \
    {                                                                                                                  \
        return combine(work_group_scan_exclusive_##name(value), value);                                                \
    }

#if GENTYPE_IS_REAL
#include "builtins/real.h"

/* Rounding makes the order matter, so it is fixed, but in a way that suits vectors: each of PARTS cells takes every
 * PARTS-th value in turn, and a tree joins the cells. */
enum { PARTS = 16 };

#define REDUCTION(name, operation, identity, combine)                                                                  \
    __attribute__((convergent)) gentype ACCUMULATE(operation##_parts)(local gentype *, gentype, uint);                 \
    SCL_COLLECTIVE gentype work_group_reduce_##name(gentype value)                                                     \
    {                                                                                                                  \
        if (__scl_local_linear_id() == 0)                                                                              \
            _Pragma("unroll") for (int i = 0; i < PARTS; i++) CELL[i] = identity;                                      \
        ACCUMULATE(operation##_parts)(CELL + __scl_local_linear_id() % PARTS, value, PARTS);                           \
        __scl_barrier();                                                                                               \
        gentype quarters[4];                                                                                           \
        _Pragma("unroll") for (int i = 0; i < 4; i++)                                                                  \
            quarters[i] = combine(combine(CELL[i], CELL[i + 8]), combine(CELL[i + 4], CELL[i + 12]));                  \
        gentype total = combine(combine(quarters[0], quarters[2]), combine(quarters[1], quarters[3]));                 \
        __scl_barrier();                                                                                               \
        return total;                                                                                                  \
    }

#define SUM(x, y) ((x) + (y))
#define PRODUCT(x, y) ((x) * (y))
SCANS(add, fadd, 0, SUM)
SCANS(mul, fmul, 1, PRODUCT)
REDUCTION(add, fadd, 0, SUM)
REDUCTION(mul, fmul, 1, PRODUCT)

/* Turns the bits of a number into an integer of the same rank, and back. */
SCL_INLINE igentype rank(igentype bits)
{
    return bits < 0 ? bits ^ ~SIGN_BIT : bits;
}

#define RANKS ((local igentype *)__scl_group_cell())
#define ACCUMULATE_RANK(operation) SCL_JOIN(__scl_accumulate_##operation##_rank_, gentype)

/* Integers can be taken in any order. A NaN is ignored. */
#define EXTREMES(name, operation, identity, combine)                                                                   \
    __attribute__((convergent)) igentype ACCUMULATE_RANK(operation)(local igentype *, igentype);                       \
    SCL_COLLECTIVE gentype work_group_scan_exclusive_##name(gentype value)                                             \
    {                                                                                                                  \
        if (__scl_local_linear_id() == 0)                                                                              \
            *RANKS = rank(to_bits(REAL(identity)));                                                                    \
        igentype before = ACCUMULATE_RANK(operation)(RANKS, rank(to_bits(is_nan(value) ? REAL(identity) : value)));    \
        __scl_barrier();                                                                                               \
        return from_bits(rank(before));                                                                                \
    }                                                                                                                  \
    SCL_COLLECTIVE gentype work_group_scan_inclusive_##name(gentype value)                                             \
    {                                                                                                                  \
        return combine(work_group_scan_exclusive_##name(value), value);                                                \
    }                                                                                                                  \
    SCL_COLLECTIVE gentype work_group_reduce_##name(gentype value)                                                     \
    {                                                                                                                  \
        work_group_scan_exclusive_##name(value);                                                                       \
        igentype total = *RANKS;                                                                                       \
        __scl_barrier();                                                                                               \
        return from_bits(rank(total));                                                                                 \
    }

EXTREMES(min, smin, GENTYPE_GREATEST, lesser_number)
EXTREMES(max, smax, GENTYPE_LEAST, greater_number)
#else
#define COLLECTIVES(name, operation, identity, combine)                                                                \
    SCANS(name, operation, identity, combine)                                                                          \
    SCL_COLLECTIVE gentype work_group_reduce_##name(gentype value)                                                     \
    {                                                                                                                  \
        work_group_scan_exclusive_##name(value);                                                                       \
        gentype total = *CELL;                                                                                         \
        __scl_barrier();                                                                                               \
        return total;                                                                                                  \
    }

#define SUM(x, y) (to_bits(x) + to_bits(y))
#define PRODUCT(x, y) (to_bits(x) * to_bits(y))
#define BOTH(x, y) ((x) & (y))
#define EITHER(x, y) ((x) | (y))
#define UNLIKE(x, y) ((x) ^ (y))
COLLECTIVES(add, add, 0, SUM)
COLLECTIVES(mul, mul, 1, PRODUCT)
COLLECTIVES(and, and, -1, BOTH)
COLLECTIVES(or, or, 0, EITHER)
COLLECTIVES(xor, xor, 0, UNLIKE)
#if GENTYPE_IS_SIGNED
COLLECTIVES(min, smin, GENTYPE_GREATEST, at_most)
COLLECTIVES(max, smax, GENTYPE_LEAST, at_least)
#else
COLLECTIVES(min, umin, GENTYPE_GREATEST, at_most)
COLLECTIVES(max, umax, GENTYPE_LEAST, at_least)
#endif

#if GENTYPE_BITS == 32 && GENTYPE_IS_SIGNED
#define LOGICAL(form, name)                                                                                            \
    SCL_COLLECTIVE int work_group_##form##_logical_##name(int predicate)                                               \
    {                                                                                                                  \
        return work_group_##form##_##name(predicate != 0) & 1;                                                         \
    }
#define LOGICALS(name) LOGICAL(reduce, name) LOGICAL(scan_inclusive, name) LOGICAL(scan_exclusive, name)
LOGICALS(and)
LOGICALS(or)
LOGICALS(xor)

SCL_COLLECTIVE int work_group_all(int predicate)
{
    return work_group_reduce_min(predicate != 0);
}

SCL_COLLECTIVE int work_group_any(int predicate)
{
    return work_group_reduce_max(predicate != 0);
}
#endif
#endif
