/* Intel's shuffles, and its block reads and writes of buffers. */
#include "builtins/gentype.h"
#include "builtins/sub_group.h"

#define SHUFFLE SCL_JOIN(__scl_lanes_shuffle_, gentype)

/* It takes the lane modulo the sub-group's width. */
__attribute__((convergent)) gentype SHUFFLE(gentype, uint);

SCL_COLLECTIVE gentype intel_sub_group_shuffle(gentype value, uint lane)
{
    return SHUFFLE(value, lane);
}

SCL_COLLECTIVE gentype intel_sub_group_shuffle_xor(gentype value, uint mask)
{
    return SHUFFLE(value, __scl_sub_group_lane() ^ mask);
}

SCL_COLLECTIVE gentype intel_sub_group_shuffle_down(gentype current, gentype next, uint delta)
{
    uint lane = __scl_sub_group_lane() + delta;
    gentype near = SHUFFLE(current, lane), far = SHUFFLE(next, lane);
    return lane < __scl_sub_group_width() ? near : far;
}

SCL_COLLECTIVE gentype intel_sub_group_shuffle_up(gentype previous, gentype current, uint delta)
{
    uint lane = __scl_sub_group_lane() - delta;
    gentype near = SHUFFLE(current, lane), far = SHUFFLE(previous, lane);
    return lane < __scl_sub_group_width() ? near : far;
}

#if !GENTYPE_IS_SIGNED
/* A block is a row of the sub-group's width for each component. */
SCL_INLINE size_t place_in_block(int component)
{
    return (size_t)component * __scl_sub_group_width() + __scl_sub_group_lane();
}

#define BLOCK_OF_SCALARS(suffix, space)                                                                                \
    SCL_COLLECTIVE gentype intel_sub_group_block_read##suffix(const space gentype *block)                              \
    {                                                                                                                  \
        return block[place_in_block(0)];                                                                               \
    }                                                                                                                  \
    SCL_COLLECTIVE void intel_sub_group_block_write##suffix(space gentype *block, gentype value)                       \
    {                                                                                                                  \
        block[place_in_block(0)] = value;                                                                              \
    }

#define BLOCK_OF_VECTORS(suffix, space, width)                                                                         \
    SCL_COLLECTIVE gentype##width intel_sub_group_block_read##suffix##width(const space gentype *block)                \
    {                                                                                                                  \
        gentype##width value = 0;                                                                                      \
        _Pragma("unroll") for (int i = 0; i < width; i++) value[i] = block[place_in_block(i)];                         \
        return value;                                                                                                  \
    }                                                                                                                  \
    SCL_COLLECTIVE void intel_sub_group_block_write##suffix##width(space gentype *block, gentype##width value)         \
    {                                                                                                                  \
        _Pragma("unroll") for (int i = 0; i < width; i++) block[place_in_block(i)] = value[i];                         \
    }

#define BLOCKS_IN(suffix, space)                                                                                       \
    BLOCK_OF_SCALARS(suffix, space)                                                                                    \
    BLOCK_OF_VECTORS(suffix, space, 2)                                                                                 \
    BLOCK_OF_VECTORS(suffix, space, 4)                                                                                 \
    BLOCK_OF_VECTORS(suffix, space, 8)                                                                                 \
    BLOCK_OF_VECTORS(suffix, space, 16)

#define BLOCKS(suffix) BLOCKS_IN(suffix, global) BLOCKS_IN(suffix, local)

#if GENTYPE_BITS == 8
BLOCKS(_uc)
#elif GENTYPE_BITS == 16
BLOCKS(_us)
#elif GENTYPE_BITS == 32
BLOCKS(_ui)
BLOCKS()
#else
BLOCKS(_ul)
#endif
#endif
