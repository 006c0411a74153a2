/* Atomic functions, those of C11 and the older ones. All memory is coherent, so every scope is the widest. */
#include "builtins/gentype.h"

typedef volatile SCL_JOIN(atomic_, gentype) * object;

#define LIST(...) __VA_ARGS__

/* Defines a function's three forms: with no order, with an order, and with a scope as well. */
#define FORMS(type, name, parameters, operation)                                                                       \
    SCL_BUILTIN type name(LIST parameters)                                                                             \
    {                                                                                                                  \
        const memory_order order = memory_order_seq_cst;                                                               \
        return operation;                                                                                              \
    }                                                                                                                  \
    SCL_BUILTIN type name##_explicit(LIST parameters, memory_order order)                                              \
    {                                                                                                                  \
        return operation;                                                                                              \
    }                                                                                                                  \
    SCL_BUILTIN type name##_explicit(LIST parameters, memory_order order, memory_scope)                                \
    {                                                                                                                  \
        return operation;                                                                                              \
    }

SCL_BUILTIN void atomic_init(object p, gentype value)
{
    *(gentype *)p = value;
}

FORMS(gentype, atomic_load, (object p), from_bits(__atomic_load_n((ugentype *)p, order)))
FORMS(void, atomic_store, (object p, gentype value), __atomic_store_n((ugentype *)p, to_bits(value), order))
FORMS(gentype, atomic_exchange, (object p, gentype value),
      from_bits(__atomic_exchange_n((ugentype *)p, to_bits(value), order)))

/* The weak forms are strong too: they would gain nothing by failing for no reason. */
#define COMPARE_EXCHANGE(name)                                                                                         \
    SCL_BUILTIN bool name##_explicit(object p, gentype *expected, gentype value, memory_order success,                 \
                                     memory_order failure)                                                             \
    {                                                                                                                  \
        return __atomic_compare_exchange_n((ugentype *)p, (ugentype *)expected, to_bits(value), false, success,        \
                                           failure);                                                                   \
    }                                                                                                                  \
    SCL_BUILTIN bool name##_explicit(object p, gentype *expected, gentype value, memory_order success,                 \
                                     memory_order failure, memory_scope)                                               \
    {                                                                                                                  \
        return name##_explicit(p, expected, value, success, failure);                                                  \
    }                                                                                                                  \
    SCL_BUILTIN bool name(object p, gentype *expected, gentype value)                                                  \
    {                                                                                                                  \
        return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                        \
    }

COMPARE_EXCHANGE(atomic_compare_exchange_strong)
COMPARE_EXCHANGE(atomic_compare_exchange_weak)

/* The older functions promise no order. But programs build locks from them, and every GPU lets them, so those that
 * replace a value acquire and release. */
#define OLDER(name, parameters, operation)                                                                             \
    SCL_BUILTIN gentype atomic_##name parameters                                                                       \
    {                                                                                                                  \
        return operation;                                                                                              \
    }                                                                                                                  \
    SCL_BUILTIN gentype atom_##name parameters                                                                         \
    {                                                                                                                  \
        return operation;                                                                                              \
    }

OLDER(xchg, (volatile gentype * p, gentype value),
      from_bits(__atomic_exchange_n((ugentype *)p, to_bits(value), __ATOMIC_ACQ_REL)))

#define FETCH(key, operand)                                                                                            \
    FORMS(gentype, atomic_fetch_##key, (object p, operand value), __atomic_fetch_##key((gentype *)p, value, order))

#if GENTYPE_IS_REAL
FETCH(add, gentype)
FETCH(sub, gentype)
FETCH(min, gentype)
FETCH(max, gentype)
#else
SCL_INLINE gentype compare_exchange(gentype *p, gentype expected, gentype value)
{
    __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
}

OLDER(cmpxchg, (volatile gentype * p, gentype expected, gentype value), compare_exchange((gentype *)p, expected, value))
OLDER(inc, (volatile gentype * p), __atomic_fetch_add((gentype *)p, 1, __ATOMIC_RELAXED))
OLDER(dec, (volatile gentype * p), __atomic_fetch_add((gentype *)p, -1, __ATOMIC_RELAXED))

/* A subtraction is an addition, which the vector engine can make once for a whole gang. */
#define __atomic_fetch_sub(p, value, order) __atomic_fetch_add(p, (gentype)(0 - (ugentype)(value)), order)

#define MODIFY(key)                                                                                                    \
    FETCH(key, gentype)                                                                                                \
    OLDER(key, (volatile gentype * p, gentype value), __atomic_fetch_##key((gentype *)p, value, __ATOMIC_RELAXED))

MODIFY(add)
MODIFY(sub)
MODIFY(and)
MODIFY(or)
MODIFY(xor)
MODIFY(min)
MODIFY(max)

/* The atomics of a pointer's size also take an operand of the other signedness. */
#if GENTYPE_BITS == 64
#if GENTYPE_IS_SIGNED
typedef ulong other;
#else
typedef long other;
#endif
FETCH(add, other)
FETCH(sub, other)
FETCH(and, other)
FETCH(or, other)
FETCH(xor, other)
FETCH(min, other)
FETCH(max, other)
#endif

/* atomic_flag is atomic_int. */
#if GENTYPE_BITS == 32 && GENTYPE_IS_SIGNED
FORMS(bool, atomic_flag_test_and_set, (object p), __atomic_exchange_n((int *)p, 1, order) != 0)
FORMS(void, atomic_flag_clear, (object p), __atomic_store_n((int *)p, 0, order))
#endif
#endif
