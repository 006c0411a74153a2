/* Image read, write and query functions, for one type of image.
 *
 * Without a sampler, a read outside the image gives the border's colour, and a write there is dropped.
 */
#include "builtins/image/sampler.h"
#include "builtins/image/texel.h"

/* Each row: the dimensions, has layers, holds depth, and the suffixes of its coordinates' and gradients' types. */
#define ROW_image1d(column) column(1, 0, 0, , )
#define ROW_image1d_buffer(column) column(1, 0, 0, , )
#define ROW_image1d_array(column) column(1, 1, 0, 2, )
#define ROW_image2d(column) column(2, 0, 0, 2, 2)
#define ROW_image2d_depth(column) column(2, 0, 1, 2, 2)
#define ROW_image2d_array(column) column(2, 1, 0, 4, 2)
#define ROW_image2d_array_depth(column) column(2, 1, 1, 4, 2)
#define ROW_image3d(column) column(3, 0, 0, 4, 4)

#define DIMENSIONS_OF(dimensions, ...) dimensions
#define LAYERS_OF(dimensions, layers, ...) layers
#define DEPTH_OF(dimensions, layers, depth, ...) depth
#define INTS_OF(dimensions, layers, depth, suffix, gradient) int##suffix
#define FLOATS_OF(dimensions, layers, depth, suffix, gradient) float##suffix
#define GRADIENT_OF(dimensions, layers, depth, suffix, gradient) float##gradient

#define DIMENSIONS SCL_JOIN(ROW_, SCL_VARIANT)(DIMENSIONS_OF)
#define HAS_LAYERS SCL_JOIN(ROW_, SCL_VARIANT)(LAYERS_OF)
#define HOLDS_DEPTH SCL_JOIN(ROW_, SCL_VARIANT)(DEPTH_OF)
typedef SCL_JOIN(ROW_, SCL_VARIANT)(INTS_OF) ints;
typedef SCL_JOIN(ROW_, SCL_VARIANT)(FLOATS_OF) floats;
typedef SCL_JOIN(ROW_, SCL_VARIANT)(GRADIENT_OF) gradient;

SCL_BUILTIN float log2(float x);

#define image SCL_JOIN(SCL_VARIANT, _t)

/* Coordinates as x, y and z, where a layer is always z. */
#if DIMENSIONS == 1 && !HAS_LAYERS
#define XYZ(type, at) (type)(at, 0, 0)
#elif DIMENSIONS == 1
#define XYZ(type, at) (type)((at).x, 0, (at).y)
#elif DIMENSIONS == 2 && !HAS_LAYERS
#define XYZ(type, at) (type)(at, 0)
#else
#define XYZ(type, at) (at).xyz
#endif

#define ONLY ((struct index){0, true})

/* The overloads share these, which keeps the shard small. */
#define SHARED static __attribute__((noinline))

/* A texel of zeros decodes as the border's colour. */
SCL_INLINE uint4 fetch(view_pointer view, uint format, struct index x, struct index y, struct index z)
{
    if (x.is_inside & y.is_inside & z.is_inside)
        return load_texel(texel_address(view, format, x.at, y.at, z.at), format);
    return 0;
}

SHARED uint4 fetch_at(view_pointer view, uint sampler, int3 at)
{
    struct index z = HAS_LAYERS        ? confine(at.z, view->depth, CLK_ADDRESS_CLAMP_TO_EDGE)
                     : DIMENSIONS == 3 ? confine(at.z, view->depth, sampler)
                                       : ONLY;
    return fetch(view, __scl_image_format(view), confine(at.x, view->width, sampler),
                 DIMENSIONS > 1 ? confine(at.y, view->height, sampler) : ONLY, z);
}

struct footprint {
    struct span x, y, z;
};

SCL_INLINE struct footprint footprint_at(view_pointer view, uint sampler, float3 at)
{
    struct footprint footprint = {span_at(at.x, view->width, sampler), {ONLY, ONLY, 0}, {ONLY, ONLY, 0}};
    if (DIMENSIONS > 1)
        footprint.y = span_at(at.y, view->height, sampler);
    if (DIMENSIONS > 2)
        footprint.z = span_at(at.z, view->depth, sampler);
    if (HAS_LAYERS)
        footprint.z.first.at = layer_at(at.z, view->depth);
    return footprint;
}

/* The bits of `corner` choose the second texel along x, y and z. */
SCL_INLINE uint4 fetch_corner(view_pointer view, uint format, struct footprint f, int corner)
{
    return fetch(view, format, corner & 1 ? f.x.second : f.x.first, corner & 2 ? f.y.second : f.y.first,
                 corner & 4 ? f.z.second : f.z.first);
}

SCL_INLINE float4 blend(float4 first, float4 second, float weight)
{
#pragma OPENCL FP_CONTRACT ON
    return (1 - weight) * first + weight * second;
}

SHARED float4 sample_real(view_pointer levels, int level, uint sampler, float3 at)
{
    view_pointer view = levels + level;
    struct layout layout = layout_of(__scl_image_format(levels));
    struct footprint f = footprint_at(view, sampler, at);
#define CORNER(corner) real_color(fetch_corner(view, layout.format, f, corner), layout)
#define EDGE(corner) blend(CORNER(corner), CORNER((corner) + 1), f.x.weight)
    float4 color = CORNER(0);
    if (!(sampler & CLK_FILTER_LINEAR))
        return color;
    color = blend(color, CORNER(1), f.x.weight);
    if (DIMENSIONS > 1)
        color = blend(color, EDGE(2), f.y.weight);
    if (DIMENSIONS > 2)
        color = blend(color, blend(EDGE(4), EDGE(6), f.y.weight), f.z.weight);
    return color;
}

SHARED float4 sample_real_lod(view_pointer levels, ulong sampler, float3 at, float lod)
{
    lod = clamp_lod(lod, levels->level_count, sampler);
    if (!(sampler & SCL_SAMPLER_BLENDS_LEVELS))
        return sample_real(levels, nearest_level(lod), sampler, at);
    int finer = (int)lod;
    float4 color = sample_real(levels, finer, sampler, at);
    if (lod > finer)
        color = blend(color, sample_real(levels, finer + 1, sampler, at), lod - finer);
    return color;
}

/* The square of the distance in the finest level's texels. */
SCL_INLINE float step_squared(view_pointer view, gradient step)
{
#if DIMENSIONS == 1
    float3 texels = (float3)(step * view->width, 0, 0);
#elif DIMENSIONS == 2
    float3 texels = (float3)(step.x * view->width, step.y * view->height, 0);
#else
    float3 texels = step.xyz * (float3)(view->width, view->height, view->depth);
#endif
    return texels.x * texels.x + texels.y * texels.y + texels.z * texels.z;
}

SHARED float lod_of(view_pointer view, gradient along_x, gradient along_y)
{
    return 0.5F * log2(__builtin_elementwise_maxnum(step_squared(view, along_x), step_squared(view, along_y)));
}

SHARED float4 read_real(view_pointer view, uint sampler, int3 at)
{
    return real_color(fetch_at(view, sampler, at), layout_of(__scl_image_format(view)));
}

SHARED void write(view_pointer levels, int level, int3 at, uint4 color)
{
    view_pointer view = levels + level;
    uint format = __scl_image_format(levels);
    struct scl_texel texel = scl_format_encode(format, (struct scl_texel){{color.x, color.y, color.z, color.w}});
    if (((uint)at.x < view->width) & (DIMENSIONS < 2 || (uint)at.y < view->height) &
        (DIMENSIONS + HAS_LAYERS * 2 < 3 || (uint)at.z < view->depth))
        store_texel(texel_address(view, format, at.x, at.y, at.z), format,
                    (uint4)(texel.words[0], texel.words[1], texel.words[2], texel.words[3]));
}

#define VIEW(access) SCL_JOIN(__scl_view_##access##_, SCL_VARIANT)
SCL_QUERY view_pointer VIEW(read_only)(read_only image);
SCL_QUERY view_pointer VIEW(write_only)(write_only image);
SCL_QUERY view_pointer VIEW(read_write)(read_write image);

#define READ_LEVEL(access, name, type, kind, finish)                                                                   \
    SCL_BUILTIN type name(access image source, sampler_t sampler, floats at, float lod)                                \
    {                                                                                                                  \
        return finish(sample_##kind##_lod(VIEW(access)(source), __scl_sampler_bits(sampler), XYZ(float3, at), lod));   \
    }                                                                                                                  \
    SCL_BUILTIN type name(access image source, sampler_t sampler, floats at, gradient along_x, gradient along_y)       \
    {                                                                                                                  \
        return name(source, sampler, at, lod_of(VIEW(access)(source), along_x, along_y));                              \
    }

/* Only SPIR-V can read a level without a sampler. */
#define FETCH_LEVEL(access, name, type, kind, finish)                                                                  \
    SCL_BUILTIN type name(access image source, ints at, int level)                                                     \
    {                                                                                                                  \
        view_pointer levels = VIEW(access)(source);                                                                    \
        return finish(                                                                                                 \
            read_##kind(levels + ((uint)level < levels->level_count ? level : 0), CLK_ADDRESS_CLAMP, XYZ(int3, at)));  \
    }

#define READ(name, type, kind, finish)                                                                                 \
    FETCH_LEVEL(read_only, name, type, kind, finish)                                                                   \
    FETCH_LEVEL(read_write, name, type, kind, finish)                                                                  \
    READ_LEVEL(read_only, name, type, kind, finish)                                                                    \
    READ_LEVEL(read_write, name, type, kind, finish)                                                                   \
    SCL_BUILTIN type name(read_only image source, sampler_t sampler, floats at)                                        \
    {                                                                                                                  \
        return finish(sample_##kind(VIEW(read_only)(source), 0, __scl_sampler_bits(sampler), XYZ(float3, at)));        \
    }                                                                                                                  \
    SCL_BUILTIN type name(read_only image source, sampler_t sampler, ints at)                                          \
    {                                                                                                                  \
        return finish(read_##kind(VIEW(read_only)(source), __scl_sampler_bits(sampler), XYZ(int3, at)));               \
    }                                                                                                                  \
    SCL_BUILTIN type name(read_only image source, ints at)                                                             \
    {                                                                                                                  \
        return finish(read_##kind(VIEW(read_only)(source), CLK_ADDRESS_CLAMP, XYZ(int3, at)));                         \
    }                                                                                                                  \
    SCL_BUILTIN type name(read_write image source, ints at)                                                            \
    {                                                                                                                  \
        return finish(read_##kind(VIEW(read_write)(source), CLK_ADDRESS_CLAMP, XYZ(int3, at)));                        \
    }

#define WRITE_FOR(access, name, type, prepare)                                                                         \
    SCL_BUILTIN void name(access image target, ints at, type color)                                                    \
    {                                                                                                                  \
        write(VIEW(access)(target), 0, XYZ(int3, at), as_uint4(prepare(color)));                                       \
    }                                                                                                                  \
    SCL_BUILTIN void name(access image target, ints at, int level, type color)                                         \
    {                                                                                                                  \
        view_pointer levels = VIEW(access)(target);                                                                    \
        if ((uint)level < levels->level_count)                                                                         \
            write(levels, level, XYZ(int3, at), as_uint4(prepare(color)));                                             \
    }

#define WRITE(...) WRITE_FOR(write_only, __VA_ARGS__) WRITE_FOR(read_write, __VA_ARGS__)

#if HOLDS_DEPTH
#define RED(color) (color).x
READ(read_imagef, float, real, RED)
WRITE(write_imagef, float, (float4))
#else
SHARED int4 sample_integer(view_pointer levels, int level, uint sampler, float3 at)
{
    view_pointer view = levels + level;
    uint format = __scl_image_format(levels);
    return integer_color(fetch_corner(view, format, footprint_at(view, sampler & ~CLK_FILTER_LINEAR, at), 0),
                         layout_of(format));
}

SCL_INLINE int4 sample_integer_lod(view_pointer levels, ulong sampler, float3 at, float lod)
{
    return sample_integer(levels, nearest_level(clamp_lod(lod, levels->level_count, sampler)), sampler, at);
}

SHARED int4 read_integer(view_pointer view, uint sampler, int3 at)
{
    return integer_color(fetch_at(view, sampler, at), layout_of(__scl_image_format(view)));
}

#define TO_HALF(color) __builtin_convertvector(color, half4)
#define FROM_HALF(color) __builtin_convertvector(color, float4)
READ(read_imagef, float4, real, )
READ(read_imageh, half4, real, TO_HALF)
READ(read_imagei, int4, integer, )
READ(read_imageui, uint4, integer, as_uint4)
WRITE(write_imagef, float4, )
WRITE(write_imageh, half4, FROM_HALF)
WRITE(write_imagei, int4, )
WRITE(write_imageui, uint4, )
#endif

#define QUERY_FOR(access, name, type, answer)                                                                          \
    SCL_BUILTIN type name(access image subject)                                                                        \
    {                                                                                                                  \
        view_pointer view = VIEW(access)(subject);                                                                     \
        return answer;                                                                                                 \
    }

#define QUERY(...)                                                                                                     \
    QUERY_FOR(read_only, __VA_ARGS__) QUERY_FOR(write_only, __VA_ARGS__) QUERY_FOR(read_write, __VA_ARGS__)

QUERY(get_image_channel_data_type, int, scl_format_type(__scl_image_format(view)))
QUERY(get_image_channel_order, int, scl_format_order(__scl_image_format(view)))
QUERY(get_image_num_mip_levels, int, view->level_count)
QUERY(get_image_width, int, view->width)
#if DIMENSIONS > 1
QUERY(get_image_height, int, view->height)
#endif
#if DIMENSIONS == 2
QUERY(get_image_dim, int2, (int2)(view->width, view->height))
#elif DIMENSIONS == 3
QUERY(get_image_depth, int, view->depth)
QUERY(get_image_dim, int4, (int4)(view->width, view->height, view->depth, 0))
#endif
#if HAS_LAYERS
QUERY(get_image_array_size, size_t, view->depth)
#endif

/* A texel's bits, at coordinates within the image, for the block reads and writes of intel_sub_group.cl. */
#if DIMENSIONS == 2 && !HAS_LAYERS && !HOLDS_DEPTH
QUERY(__texel_bytes, int, scl_format_texel_bytes(__scl_image_format(view)))

#define TEXELS(reads, writes)                                                                                          \
    SCL_BUILTIN uint4 __read_texel(reads image source, int2 at)                                                        \
    {                                                                                                                  \
        uint format = __scl_image_format(VIEW(reads)(source));                                                         \
        return load_texel(texel_address(VIEW(reads)(source), format, at.x, at.y, 0), format);                          \
    }                                                                                                                  \
    SCL_BUILTIN void __write_texel(writes image target, int2 at, uint4 words)                                          \
    {                                                                                                                  \
        uint format = __scl_image_format(VIEW(writes)(target));                                                        \
        store_texel(texel_address(VIEW(writes)(target), format, at.x, at.y, 0), format, words);                        \
    }

TEXELS(read_only, write_only)
TEXELS(read_write, read_write)
#endif
