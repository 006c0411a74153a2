/* The sub-group functions that move or combine values. Each serves the active lanes, whether or not that is all. */
#include "builtins/gentype.h"
#include "builtins/sub_group.h"

#define PRIMITIVE(name) SCL_JOIN(__scl_lanes_##name##_, gentype)

__attribute__((convergent)) gentype PRIMITIVE(shuffle)(gentype, uint);

#define LIST(...) __VA_ARGS__
#define SHUFFLE(name, parameters, lane)                                                                                \
    SCL_COLLECTIVE gentype sub_group_##name(LIST parameters)                                                           \
    {                                                                                                                  \
        return PRIMITIVE(shuffle)(value, lane);                                                                        \
    }

SHUFFLE(broadcast, (gentype value, uint index), (__scl_all_lanes(), index))
SHUFFLE(non_uniform_broadcast, (gentype value, uint index), index)
SHUFFLE(broadcast_first, (gentype value), first_active_lane())
SHUFFLE(shuffle, (gentype value, uint index), index)
SHUFFLE(shuffle_xor, (gentype value, uint mask), __scl_sub_group_lane() ^ mask)
SHUFFLE(shuffle_up, (gentype value, uint delta), __scl_sub_group_lane() - delta)
SHUFFLE(shuffle_down, (gentype value, uint delta), __scl_sub_group_lane() + delta)
SHUFFLE(rotate, (gentype value, int delta), __scl_sub_group_lane() + delta)
SHUFFLE(clustered_rotate, (gentype value, int delta, uint cluster),
        (__scl_sub_group_lane() & -cluster) | ((__scl_sub_group_lane() + delta) & (cluster - 1)))

SCL_COLLECTIVE int sub_group_non_uniform_all_equal(gentype value)
{
    return __scl_lanes_ballot(value != sub_group_broadcast_first(value)) == 0;
}

/* `input` is what `value` counts as. */
#define FOLDS(prefix, name, operation, input, identity)                                                                \
    SCL_COLLECTIVE gentype prefix##reduce_##name(gentype value)                                                        \
    {                                                                                                                  \
        return PRIMITIVE(reduce_##operation)(input, identity, __scl_sub_group_width());                                \
    }                                                                                                                  \
    SCL_COLLECTIVE gentype prefix##scan_inclusive_##name(gentype value)                                                \
    {                                                                                                                  \
        return PRIMITIVE(inclusive_##operation)(input, identity);                                                      \
    }                                                                                                                  \
    SCL_COLLECTIVE gentype prefix##scan_exclusive_##name(gentype value)                                                \
    {                                                                                                                  \
        return PRIMITIVE(exclusive_##operation)(input, identity);                                                      \
    }

#define NON_UNIFORM(name, operation, input, identity)                                                                  \
    __attribute__((convergent)) gentype PRIMITIVE(reduce_##operation)(gentype, gentype, uint);                         \
    __attribute__((convergent)) gentype PRIMITIVE(inclusive_##operation)(gentype, gentype);                            \
    __attribute__((convergent)) gentype PRIMITIVE(exclusive_##operation)(gentype, gentype);                            \
    FOLDS(sub_group_non_uniform_, name, operation, input, identity)                                                    \
    SCL_COLLECTIVE gentype sub_group_clustered_reduce_##name(gentype value, uint cluster)                              \
    {                                                                                                                  \
        return PRIMITIVE(reduce_##operation)(input, identity, cluster);                                                \
    }

#define CORE(name, operation, identity)                                                                                \
    NON_UNIFORM(name, operation, value, identity)                                                                      \
    FOLDS(sub_group_, name, operation, (__scl_all_lanes(), value), identity)

#if GENTYPE_IS_REAL
CORE(add, fadd, 0)
CORE(min, fmin, GENTYPE_GREATEST)
CORE(max, fmax, GENTYPE_LEAST)
NON_UNIFORM(mul, fmul, value, 1)
#else
CORE(add, add, 0)
#if GENTYPE_IS_SIGNED
CORE(min, smin, GENTYPE_GREATEST)
CORE(max, smax, GENTYPE_LEAST)
#else
CORE(min, umin, GENTYPE_GREATEST)
CORE(max, umax, GENTYPE_LEAST)
#endif
NON_UNIFORM(mul, mul, value, 1)
NON_UNIFORM(and, and, value, (gentype)~0L)
NON_UNIFORM(or, or, value, 0)
NON_UNIFORM(xor, xor, value, 0)

#if GENTYPE_BITS == 32 && GENTYPE_IS_SIGNED
NON_UNIFORM(logical_and, and, value != 0, 1)
NON_UNIFORM(logical_or, or, value != 0, 0)
NON_UNIFORM(logical_xor, xor, value != 0, 0)
#endif
#endif
