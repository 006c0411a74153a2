/* Intel's shuffles, and its block reads and writes of buffers and images. */
#include "builtins/gentype.h"
#include "builtins/sub_group.h"

#ifdef SCL_FOR_PROGRAMS
#if defined(__SCL_DECLARES_INTEL) && defined(cl_intel_subgroups)
#define __SCL_SHUFFLES(type)                                                                                           \
    __SCL_DECLARE type intel_sub_group_shuffle(type, uint);                                                            \
    __SCL_DECLARE type intel_sub_group_shuffle_xor(type, uint);                                                        \
    __SCL_DECLARE type intel_sub_group_shuffle_down(type, type, uint);                                                 \
    __SCL_DECLARE type intel_sub_group_shuffle_up(type, type, uint);
#define __SCL_VECTOR_SHUFFLES(type)                                                                                    \
    __SCL_SHUFFLES(type) __SCL_SHUFFLES(type##2) __SCL_SHUFFLES(type##3) __SCL_SHUFFLES(type##4)                       \
    __SCL_SHUFFLES(type##8) __SCL_SHUFFLES(type##16)
__SCL_VECTOR_SHUFFLES(char)
__SCL_VECTOR_SHUFFLES(uchar)
__SCL_VECTOR_SHUFFLES(short)
__SCL_VECTOR_SHUFFLES(ushort)
__SCL_VECTOR_SHUFFLES(int)
__SCL_VECTOR_SHUFFLES(uint)
__SCL_VECTOR_SHUFFLES(float)
__SCL_SHUFFLES(long)
__SCL_SHUFFLES(ulong)
__SCL_SHUFFLES(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SCL_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
#define __SCL_READ_WRITE(...) __VA_ARGS__
#else
#define __SCL_READ_WRITE(...)
#endif
#define __SCL_BLOCK(suffix, type, width)                                                                               \
    __SCL_DECLARE type##width intel_sub_group_block_read##suffix##width(const __global type *);                        \
    __SCL_DECLARE type##width intel_sub_group_block_read##suffix##width(__read_only image2d_t, int2);                  \
    __SCL_DECLARE void intel_sub_group_block_write##suffix##width(__global type *, type##width);                       \
    __SCL_DECLARE void intel_sub_group_block_write##suffix##width(__write_only image2d_t, int2, type##width);          \
    __SCL_READ_WRITE(                                                                                                  \
        __SCL_DECLARE type##width intel_sub_group_block_read##suffix##width(__read_write image2d_t, int2);             \
        __SCL_DECLARE void intel_sub_group_block_write##suffix##width(__read_write image2d_t, int2, type##width);)
#define __SCL_BLOCKS(suffix, type)                                                                                     \
    __SCL_BLOCK(suffix, type, ) __SCL_BLOCK(suffix, type, 2) __SCL_BLOCK(suffix, type, 4) __SCL_BLOCK(suffix, type, 8)
__SCL_BLOCKS(, uint)
__SCL_BLOCKS(_uc, uchar)
__SCL_BLOCKS(_us, ushort)
__SCL_BLOCKS(_ui, uint)
__SCL_BLOCKS(_ul, ulong)
__SCL_BLOCK(_uc, uchar, 16)
__SCL_BLOCK(_us, ushort, 16)

#define __SCL_FOLDS(type, operation)                                                                                   \
    __SCL_DECLARE type intel_sub_group_reduce##operation(type);                                                        \
    __SCL_DECLARE type intel_sub_group_scan_exclusive##operation(type);                                                \
    __SCL_DECLARE type intel_sub_group_scan_inclusive##operation(type);
#define __SCL_NARROW_COLLECTIVES(type)                                                                                 \
    __SCL_DECLARE type intel_sub_group_broadcast(type, uint);                                                          \
    __SCL_FOLDS(type, _add) __SCL_FOLDS(type, _min) __SCL_FOLDS(type, _max)
__SCL_NARROW_COLLECTIVES(char)
__SCL_NARROW_COLLECTIVES(uchar)
__SCL_NARROW_COLLECTIVES(short)
__SCL_NARROW_COLLECTIVES(ushort)
#endif
#endif /* SCL_FOR_PROGRAMS */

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

/* For char and short, Intel has its own names for what cl_khr_subgroup_extended_types has. */
#if GENTYPE_BITS <= 16 && !GENTYPE_IS_REAL
SCL_COLLECTIVE gentype sub_group_broadcast(gentype, uint);
SCL_COLLECTIVE gentype intel_sub_group_broadcast(gentype value, uint lane)
{
    return sub_group_broadcast(value, lane);
}

#define ALIAS(name)                                                                                                    \
    SCL_COLLECTIVE gentype sub_group_##name(gentype);                                                                  \
    SCL_COLLECTIVE gentype intel_sub_group_##name(gentype value)                                                       \
    {                                                                                                                  \
        return sub_group_##name(value);                                                                                \
    }
#define FOLDS(operation) ALIAS(reduce_##operation) ALIAS(scan_exclusive_##operation) ALIAS(scan_inclusive_##operation)

FOLDS(add)
FOLDS(min)
FOLDS(max)
#endif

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

/* An image's block starts at a byte of a row, and has a row for each component. Reads are clamped to the edge, and writes
 * outside are dropped. These go texel by texel through image.cl, so that the checker sees each. */
#define IMAGE_READ(access)                                                                                             \
    SCL_BUILTIN int2 get_image_dim(access image2d_t);                                                                  \
    SCL_BUILTIN int __texel_bytes(access image2d_t);                                                                   \
    SCL_BUILTIN uint4 __read_texel(access image2d_t, int2);                                                            \
    SCL_INLINE gentype read_row(access image2d_t image, int2 start, int row)                                           \
    {                                                                                                                  \
        int bytes = __texel_bytes(image);                                                                              \
        uint first = start.x + __scl_sub_group_lane() * sizeof(gentype);                                               \
        ulong value = 0;                                                                                               \
        for (uint done = 0, skipped; done < sizeof(gentype); done += bytes - skipped) {                                \
            skipped = (first + done) & (bytes - 1);                                                                    \
            int2 at = {(int)(first + done) >> __builtin_ctz(bytes), (uint)start.y + row};                              \
            at = __builtin_elementwise_min(__builtin_elementwise_max(at, (int2)0), get_image_dim(image) - 1);          \
            value |= (ulong)(__read_texel(image, at).x >> 8 * skipped) << 8 * done;                                    \
        }                                                                                                              \
        return value;                                                                                                  \
    }

/* A write starts at a multiple of four bytes. Where a texel spans lanes, the first of them writes it. */
#define IMAGE_WRITE(access)                                                                                            \
    SCL_BUILTIN int2 get_image_dim(access image2d_t);                                                                  \
    SCL_BUILTIN int __texel_bytes(access image2d_t);                                                                   \
    SCL_BUILTIN void __write_texel(access image2d_t, int2, uint4);                                                     \
    SCL_INLINE void write_row(access image2d_t image, int2 start, int row, gentype value)                              \
    {                                                                                                                  \
        int bytes = __texel_bytes(image);                                                                              \
        uint first = start.x + __scl_sub_group_lane() * sizeof(gentype);                                               \
        ulong bits = value;                                                                                            \
        for (uint have = sizeof(gentype); have < 4; have *= 2)                                                         \
            bits |= (ulong)sub_group_shuffle_xor((uint)bits, (uint)(have / sizeof(gentype))) << 8 * have;              \
        for (uint done = 0; done < sizeof(gentype) && !(first & (bytes - 1)); done += bytes) {                         \
            int2 at = {(int)(first + done) >> __builtin_ctz(bytes), (uint)start.y + row}, size = get_image_dim(image); \
            if ((uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y)                                                \
                __write_texel(image, at, (uint4)(bits >> 8 * done));                                                   \
        }                                                                                                              \
    }

SCL_COLLECTIVE uint sub_group_shuffle_xor(uint, uint);
IMAGE_READ(read_only)
IMAGE_READ(read_write)
IMAGE_WRITE(write_only)
IMAGE_WRITE(read_write)

#define IMAGE_BLOCK_OF_VECTORS(suffix, reads, writes, width)                                                           \
    SCL_COLLECTIVE gentype##width intel_sub_group_block_read##suffix##width(reads image2d_t image, int2 start)         \
    {                                                                                                                  \
        gentype##width value = 0;                                                                                      \
        _Pragma("unroll") for (int i = 0; i < width; i++) value[i] = read_row(image, start, i);                        \
        return value;                                                                                                  \
    }                                                                                                                  \
    SCL_COLLECTIVE void intel_sub_group_block_write##suffix##width(writes image2d_t image, int2 start,                 \
                                                                   gentype##width value)                               \
    {                                                                                                                  \
        _Pragma("unroll") for (int i = 0; i < width; i++) write_row(image, start, i, value[i]);                        \
    }

#define IMAGE_BLOCKS(suffix, reads, writes)                                                                            \
    SCL_COLLECTIVE gentype intel_sub_group_block_read##suffix(reads image2d_t image, int2 start)                       \
    {                                                                                                                  \
        return read_row(image, start, 0);                                                                              \
    }                                                                                                                  \
    SCL_COLLECTIVE void intel_sub_group_block_write##suffix(writes image2d_t image, int2 start, gentype value)         \
    {                                                                                                                  \
        write_row(image, start, 0, value);                                                                             \
    }                                                                                                                  \
    IMAGE_BLOCK_OF_VECTORS(suffix, reads, writes, 2)                                                                   \
    IMAGE_BLOCK_OF_VECTORS(suffix, reads, writes, 4)                                                                   \
    IMAGE_BLOCK_OF_VECTORS(suffix, reads, writes, 8)                                                                   \
    IMAGE_BLOCK_OF_VECTORS(suffix, reads, writes, 16)

#define BLOCKS(suffix)                                                                                                 \
    BLOCKS_IN(suffix, global)                                                                                          \
    BLOCKS_IN(suffix, local)                                                                                           \
    IMAGE_BLOCKS(suffix, read_only, write_only)                                                                        \
    IMAGE_BLOCKS(suffix, read_write, read_write)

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
