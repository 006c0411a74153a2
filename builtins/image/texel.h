/* Moves texels between memory and colours. Every branch is on the format, so it is uniform, and mostly folds away. */
#pragma once

#include "abi/image.h"
#include "builtins/builtin.h"

typedef global const struct scl_image_view *view_pointer;

/* Texels need no alignment. */
typedef ushort loose_ushort __attribute__((aligned(1)));
typedef uint loose_uint __attribute__((aligned(1)));
typedef uint2 loose_uint2 __attribute__((aligned(1)));
typedef uint4 loose_uint4 __attribute__((aligned(1)));

SCL_INLINE global uchar *texel_address(view_pointer view, uint format, int x, int y, int z)
{
    long row = z * (long)view->slice_pitch + y * (long)view->row_pitch;
    return (global uchar *)view->texels + row + (long)x * scl_format_texel_bytes(format);
}

SCL_INLINE uint4 load_texel(const global uchar *address, uint format)
{
    switch (scl_format_texel_bytes(format)) {
    case 1:
        return (uint4)(*address, 0, 0, 0);
    case 2:
        return (uint4)(*(const global loose_ushort *)address, 0, 0, 0);
    case 3:
        return (uint4)(*(const global loose_ushort *)address | address[2] << 16, 0, 0, 0);
    case 4:
        return (uint4)(*(const global loose_uint *)address, 0, 0, 0);
    case 8:
        return (uint4)(*(const global loose_uint2 *)address, 0, 0);
    default:
        return *(const global loose_uint4 *)address;
    }
}

SCL_INLINE void store_texel(global uchar *address, uint format, uint4 words)
{
    switch (scl_format_texel_bytes(format)) {
    case 1:
        *address = words.x;
        break;
    case 3:
        address[2] = words.x >> 16;
        __attribute__((fallthrough));
    case 2:
        *(global loose_ushort *)address = words.x;
        break;
    case 4:
        *(global loose_uint *)address = words.x;
        break;
    case 8:
        *(global loose_uint2 *)address = words.xy;
        break;
    default:
        *(global loose_uint4 *)address = words;
    }
}

/* Where each of the four components is. */
struct layout {
    uint format;
    uint4 first_bit, bits;
    int4 is_absent;
};

SCL_INLINE struct layout layout_of(uint format)
{
    struct layout layout = {format, 0, 0, 0};
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        struct scl_field field = scl_format_field(format, i);
        layout.first_bit[i] = field.first_bit;
        layout.bits[i] = field.bits;
        layout.is_absent[i] = -(scl_format_slot(format, i) == SCL_SLOT_ABSENT);
    }
    return layout;
}

/* Each component's channel as an integer. One that is absent has no particular value. */
SCL_INLINE int4 channels_of(uint4 words, struct layout layout)
{
    uint4 first = layout.first_bit;
    uint4 word = first < 64 ? (first < 32 ? words.xxxx : words.yyyy) : (first < 96 ? words.zzzz : words.wwww);
    uint4 spare = 32 - layout.bits;
    uint encoding = scl_format_encoding(layout.format);
    if (encoding == SCL_ENCODING_SNORM || encoding == SCL_ENCODING_INT)
        return as_int4(word << (spare - first)) >> spare;
    return as_int4(word >> first & (uint4)UINT_MAX >> spare);
}

SCL_INLINE int4 integer_color(uint4 words, struct layout layout)
{
    return layout.is_absent ? (int4)(0, 0, 0, 1) : channels_of(words, layout);
}

/* The curve's t^2.4 is t^2 times a polynomial in the root of t. */
SCL_INLINE float3 srgb_decode(float3 c)
{
#pragma OPENCL FP_CONTRACT ON
    float3 t = (c + 0.055F) * (1 / 1.055F), u = __builtin_elementwise_sqrt(t);
    float3 tail = 1.32489765F + u * (-1.15880501F + u * (0.582241774F + u * -0.125787243F));
    float3 curve = t * t * (0.0311474744F + u * (1.38883328F + u * (-1.0425303F + u * tail)));
    return c == 1 ? c : c <= 0.04045F ? c * (1 / 12.92F) : curve;
}

SCL_INLINE float4 real_color(uint4 words, struct layout layout)
{
    int4 channels = channels_of(words, layout);
    uint4 greatest = (uint4)UINT_MAX >> (32 - layout.bits);
    float4 color = as_float4(channels);
    switch (scl_format_encoding(layout.format)) {
    case SCL_ENCODING_UNORM:
        color = __builtin_convertvector(channels, float4) * (1 / __builtin_convertvector(greatest, float4));
        if (SCL_RARELY(scl_format_is_srgb(layout.format)))
            color.xyz = srgb_decode(color.xyz);
        break;
    case SCL_ENCODING_SNORM:
        color = __builtin_convertvector(channels, float4) * (1 / __builtin_convertvector(greatest >> 1, float4));
        color = color < -1 ? -1 : color;
        break;
    case SCL_ENCODING_HALF:
        color = __builtin_convertvector(as_half4(__builtin_convertvector(channels, short4)), float4);
        break;
    }
    return layout.is_absent ? (float4)(0, 0, 0, 1) : color;
}
