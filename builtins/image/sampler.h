/* Turns coordinates into the indices of texels, one axis at a time. No coordinate reaches outside the image. */
#pragma once

#include "abi/image.h"
#include "builtins/builtin.h"

enum { ADDRESS_MASK = 0xe };

struct index {
    int at;
    bool is_inside; /* Otherwise the texel has the border's colour. */
};

SCL_INLINE int clamp_index(int i, int size)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(i, 0), size - 1);
}

/* CLK_ADDRESS_NONE clamps to the edge. */
SCL_INLINE struct index confine(int i, int size, uint sampler)
{
    bool has_border = (sampler & ADDRESS_MASK) == CLK_ADDRESS_CLAMP;
    return (struct index){has_border ? i : clamp_index(i, size), !has_border | ((uint)i < (uint)size)};
}

/* NaN gives the low end. */
SCL_INLINE float clamp_real(float x, float least, float greatest)
{
    x = x > least ? x : least;
    return x < greatest ? x : greatest;
}

SCL_INLINE int layer_at(float coordinate, int count)
{
    return (int)__builtin_elementwise_rint(clamp_real(coordinate, 0, count - 1));
}

/* The one or two texels that a coordinate samples, and the second one's weight. */
struct span {
    struct index first, second;
    float weight;
};

SCL_INLINE struct span span_at(float s, int size, uint sampler)
{
    uint addressing = sampler & ADDRESS_MASK;
    if (addressing == CLK_ADDRESS_REPEAT)
        s -= __builtin_elementwise_floor(s);
    else if (addressing == CLK_ADDRESS_MIRRORED_REPEAT)
        s = __builtin_elementwise_abs(s - 2 * __builtin_elementwise_rint(0.5F * s));
    float u = sampler & CLK_NORMALIZED_COORDS_TRUE ? s * size : s;
    u = clamp_real(sampler & CLK_FILTER_LINEAR ? u - 0.5F : u, -1, size);
    float whole = __builtin_elementwise_floor(u);
    int first = (int)whole, second = first + 1;
    if (addressing == CLK_ADDRESS_REPEAT)
        return (struct span){{first < 0      ? size - 1
                              : first < size ? first
                                             : 0,
                              true},
                             {second < size ? second : 0, true},
                             u - whole};
    return (struct span){confine(first, size, sampler), confine(second, size, sampler), u - whole};
}

/* The level of detail within the sampler's bounds and the image's. */
SCL_INLINE float clamp_lod(float lod, int level_count, ulong sampler)
{
    float least = (float)(int)(sampler >> SCL_SAMPLER_LEAST_LOD & SCL_LOD_MASK) / SCL_LOD_ONE;
    float greatest = (float)(int)(~sampler >> SCL_SAMPLER_GREATEST_LOD & SCL_LOD_MASK) / SCL_LOD_ONE;
    return clamp_real(clamp_real(lod, least, greatest), 0, level_count - 1);
}

/* Half way, the finer level wins. */
SCL_INLINE int nearest_level(float lod)
{
    return (int)__builtin_elementwise_ceil(lod - 0.5F);
}
