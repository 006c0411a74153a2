/* Images as kernels see them, and the layout of their texels. This is both C and OpenCL C, so that the host's commands
 * and the built-in functions cannot disagree. */
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
#define SCL_GLOBAL global
#define SCL_UNROLL _Pragma("unroll")
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#else
#include <stdbool.h>
#include <stdint.h>
#define SCL_GLOBAL
#define SCL_UNROLL
#endif

enum { SCL_MAX_MIP_LEVELS = 15 };

/* An image argument points to one of these for each of its mipmap levels. Constant while a kernel runs. */
struct scl_image_view {
    uint32_t format; /* From scl_format_make. */
    uint32_t width;
    uint32_t height; /* 1 for every kind of 1D image. */
    uint32_t depth;  /* The layers of a 1D or 2D array, the depth of a 3D image, else 1. */
    uint64_t row_pitch;
    uint64_t slice_pitch;    /* From one step of `depth` to the next, in 1D arrays too. */
    SCL_GLOBAL char *texels; /* Needs no alignment. */
    uint32_t level_count;    /* Of the whole image: from 1 to SCL_MAX_MIP_LEVELS. */
};

/* A sampler is 64 bits: OpenCL C's CLK_* values, and above them what only the host can set, which is 0 by default.
 * The two bounds of the level of detail are in fixed point. */
enum {
    SCL_SAMPLER_NORMALIZED = 1,
    SCL_SAMPLER_ADDRESSING = 14, /* A field that is 0 for CLK_ADDRESS_NONE, or one of the next four. */
    SCL_SAMPLER_CLAMP_TO_EDGE = 2,
    SCL_SAMPLER_CLAMP = 4,
    SCL_SAMPLER_REPEAT = 6,
    SCL_SAMPLER_MIRROR = 8,
    SCL_SAMPLER_LINEAR = 32,
    SCL_SAMPLER_BLENDS_LEVELS = 1 << 8,
    SCL_SAMPLER_LEAST_LOD = 16,    /* The first bit of a field. */
    SCL_SAMPLER_GREATEST_LOD = 40, /* The first bit of a field that counts down from SCL_LOD_MASK. */
    SCL_LOD_MASK = (1 << 24) - 1,
    SCL_LOD_ONE = 1 << 20,
};

/* The values of cl_channel_order, and of cl_channel_type. */
enum scl_order {
    SCL_ORDER_FIRST = 0x10B0,
    SCL_ORDER_R = SCL_ORDER_FIRST,
    SCL_ORDER_A,
    SCL_ORDER_RG,
    SCL_ORDER_RA,
    SCL_ORDER_RGB,
    SCL_ORDER_RGBA,
    SCL_ORDER_BGRA,
    SCL_ORDER_ARGB,
    SCL_ORDER_INTENSITY,
    SCL_ORDER_LUMINANCE,
    SCL_ORDER_RX,
    SCL_ORDER_RGX,
    SCL_ORDER_RGBX,
    SCL_ORDER_DEPTH,
    SCL_ORDER_DEPTH_STENCIL,
    SCL_ORDER_SRGB,
    SCL_ORDER_SRGBX,
    SCL_ORDER_SRGBA,
    SCL_ORDER_SBGRA,
    SCL_ORDER_ABGR,
    SCL_ORDER_END,
};

enum scl_channel {
    SCL_CHANNEL_FIRST = 0x10D0,
    SCL_CHANNEL_SNORM8 = SCL_CHANNEL_FIRST,
    SCL_CHANNEL_SNORM16,
    SCL_CHANNEL_UNORM8,
    SCL_CHANNEL_UNORM16,
    SCL_CHANNEL_565,
    SCL_CHANNEL_555,
    SCL_CHANNEL_101010,
    SCL_CHANNEL_INT8,
    SCL_CHANNEL_INT16,
    SCL_CHANNEL_INT32,
    SCL_CHANNEL_UINT8,
    SCL_CHANNEL_UINT16,
    SCL_CHANNEL_UINT32,
    SCL_CHANNEL_HALF,
    SCL_CHANNEL_FLOAT,
    SCL_CHANNEL_UNORM24,
    SCL_CHANNEL_101010_2,
    SCL_CHANNEL_END,
};

/* What a channel's bits mean. */
enum scl_encoding {
    SCL_ENCODING_UNORM,
    SCL_ENCODING_SNORM,
    SCL_ENCODING_INT,
    SCL_ENCODING_UINT,
    SCL_ENCODING_HALF,
    SCL_ENCODING_FLOAT,
};

/* A format is one word. Beside the order and the type it holds what follows from them, so that a kernel that learns
 * the format only when it runs needs no table. These are the first bits of its fields. */
enum {
    SCL_FORMAT_ORDER = 0,     /* 5 bits, from SCL_ORDER_FIRST. */
    SCL_FORMAT_TYPE = 5,      /* 5 bits, from SCL_CHANNEL_FIRST. */
    SCL_FORMAT_ENCODING = 10, /* 3 bits. */
    SCL_FORMAT_CHANNEL = 13,  /* 2 bits: a channel has 8 << this many bits, or with 3, the texel is packed. */
    SCL_FORMAT_BYTES = 15,    /* 5 bits: the size of a texel. */
    SCL_FORMAT_SLOTS = 20,    /* An octal digit each for red (the highest), green, blue and alpha: its channel. */
};
enum { SCL_SLOT_ABSENT = 7, SCL_CHANNEL_PACKED = 3 };

static inline uint32_t scl_format_order(uint32_t format)
{
    return SCL_ORDER_FIRST + (format >> SCL_FORMAT_ORDER & 31);
}

static inline uint32_t scl_format_type(uint32_t format)
{
    return SCL_CHANNEL_FIRST + (format >> SCL_FORMAT_TYPE & 31);
}

static inline uint32_t scl_format_encoding(uint32_t format)
{
    return format >> SCL_FORMAT_ENCODING & 7;
}

static inline uint32_t scl_format_texel_bytes(uint32_t format)
{
    return format >> SCL_FORMAT_BYTES & 31;
}

static inline bool scl_format_is_srgb(uint32_t format)
{
    return scl_format_order(format) >= SCL_ORDER_SRGB && scl_format_order(format) <= SCL_ORDER_SBGRA;
}

/* The channel that holds a component (0 is red, 3 is alpha), or SCL_SLOT_ABSENT. */
static inline uint32_t scl_format_slot(uint32_t format, uint32_t component)
{
    return format >> (SCL_FORMAT_SLOTS + 9 - 3 * component) & 7;
}

/* Where a component is in its texel. It never spans two 32-bit words. */
struct scl_field {
    uint32_t first_bit, bits;
};

/* Requires: the component is not absent. */
static inline struct scl_field scl_format_field(uint32_t format, uint32_t component)
{
    uint32_t size = format >> SCL_FORMAT_CHANNEL & 3, type = scl_format_type(format);
    if (size != SCL_CHANNEL_PACKED)
        return (struct scl_field){scl_format_slot(format, component) * (8U << size), 8U << size};
    /* A byte for each component, with red's lowest. */
    uint32_t firsts = type == SCL_CHANNEL_565      ? 0x0000050b
                      : type == SCL_CHANNEL_555    ? 0x0000050a
                      : type == SCL_CHANNEL_101010 ? 0x00000a14
                                                   : 0x00020c16;
    uint32_t widths = type == SCL_CHANNEL_565 ? 0x01050605 : type == SCL_CHANNEL_555 ? 0x01050505 : 0x020a0a0a;
    return (struct scl_field){firsts >> 8 * component & 255, widths >> 8 * component & 255};
}

/* A texel's bytes, or a colour: four floats, ints or uints, as the format's encoding asks. */
struct scl_texel {
    uint32_t words[4];
};

/* The transfer function from linear light to sRGB, for a value from 0 to 1, within 1% of a step of 8 bits. */
static inline float scl_srgb_encode(float value)
{
    float u = __builtin_sqrtf(__builtin_sqrtf(value));
    float curve = -0.0646101758F + u * (0.196125939F + u * (1.12270689F + u * (-0.335528463F + u * 0.0813401937F)));
    return value < 0.0031308F ? 12.92F * value : curve;
}

/* Converts one component of a colour to a channel of `bits` bits, with saturation. NaN normalises to 0. */
static inline uint32_t scl_channel_encode(uint32_t encoding, uint32_t bits, bool srgb, uint32_t component)
{
    union {
        uint32_t word;
        float single;
        __extension__ _Float16 narrow;
    } value = {component};
    uint32_t mask = ~0U >> (32 - bits);
    int largest = (int)(mask >> 1), number = (int)component;
    switch (encoding) {
    case SCL_ENCODING_UNORM:
    case SCL_ENCODING_SNORM: {
        float least = encoding == SCL_ENCODING_UNORM ? 0 : -1, unit = value.single;
        if (encoding == SCL_ENCODING_SNORM && __builtin_isnan(unit))
            unit = 0;
        unit = unit > least ? unit : least;
        unit = unit < 1 ? unit : 1;
        if (srgb)
            unit = scl_srgb_encode(unit);
        /* The sum's last bit is worth 1, so its low bits are the nearest integer, in two's complement. */
        float scaled = unit * (float)(encoding == SCL_ENCODING_UNORM ? (int)mask : largest);
        value.single = scaled + 0x1.8p23F;
        return value.word & mask;
    }
    case SCL_ENCODING_INT:
        return (uint32_t)(number > largest ? largest : number < ~largest ? ~largest : number) & mask;
    case SCL_ENCODING_UINT:
        return component < mask ? component : mask;
    case SCL_ENCODING_HALF:
        value.narrow = (_Float16)value.single;
        return value.word & mask;
    default:
        return component;
    }
}

/* The texel that stores a colour. Only its first scl_format_texel_bytes() bytes count. */
static inline struct scl_texel scl_format_encode(uint32_t format, struct scl_texel color)
{
    struct scl_texel texel = {{0}};
    /* The conformance suite expects alpha in the byte that reads ignore. */
    if (scl_format_order(format) == SCL_ORDER_SRGBX)
        format ^= (SCL_SLOT_ABSENT ^ 3) << SCL_FORMAT_SLOTS;
    SCL_UNROLL
    for (uint32_t component = 0; component < 4; component++) {
        uint32_t slot = scl_format_slot(format, component);
        /* Luminance and intensity are read into every component, but written from red. */
        if (slot == SCL_SLOT_ABSENT || (component > 0 && slot == scl_format_slot(format, 0)))
            continue;
        struct scl_field field = scl_format_field(format, component);
        uint32_t channel = scl_channel_encode(scl_format_encoding(format), field.bits,
                                              scl_format_is_srgb(format) && component < 3, color.words[component]);
        SCL_UNROLL
        for (uint32_t word = 0; word < 4; word++)
            texel.words[word] |= field.first_bit / 32 == word ? channel << field.first_bit % 32 : 0;
    }
    return texel;
}

#ifdef __OPENCL_C_VERSION__
#pragma clang attribute pop
#else
/* Returns 0 unless the specification allows the order and the type together. Kernels can use every other result, so
 * trying each pair from SCL_ORDER_FIRST and SCL_CHANNEL_FIRST on lists the formats. */
static inline uint32_t scl_format_make(uint32_t order, uint32_t type)
{
#define SCL_TYPE(name) (1U << (SCL_CHANNEL_##name - SCL_CHANNEL_FIRST))
    enum {
        BYTES = SCL_TYPE(SNORM8) | SCL_TYPE(UNORM8) | SCL_TYPE(INT8) | SCL_TYPE(UINT8),
        DEPTHS = SCL_TYPE(UNORM16) | SCL_TYPE(FLOAT),
        REALS = DEPTHS | SCL_TYPE(SNORM8) | SCL_TYPE(SNORM16) | SCL_TYPE(UNORM8) | SCL_TYPE(HALF),
        PLAIN = BYTES | REALS | SCL_TYPE(INT16) | SCL_TYPE(INT32) | SCL_TYPE(UINT16) | SCL_TYPE(UINT32),
        PACKED = SCL_TYPE(565) | SCL_TYPE(555) | SCL_TYPE(101010),
    };
    static const struct {
        uint32_t channels, slots, types;
    } orders[SCL_ORDER_END - SCL_ORDER_FIRST] = {
#define SCL_ROW(name, ...) [SCL_ORDER_##name - SCL_ORDER_FIRST] = {__VA_ARGS__}
        SCL_ROW(R, 1, 00777, PLAIN),
        SCL_ROW(A, 1, 07770, PLAIN),
        SCL_ROW(RG, 2, 00177, PLAIN),
        SCL_ROW(RA, 2, 00771, PLAIN),
        SCL_ROW(RGB, 3, 00127, PACKED),
        SCL_ROW(RGBA, 4, 00123, PLAIN | SCL_TYPE(101010_2)),
        SCL_ROW(BGRA, 4, 02103, BYTES),
        SCL_ROW(ARGB, 4, 01230, BYTES),
        SCL_ROW(ABGR, 4, 03210, BYTES),
        SCL_ROW(INTENSITY, 1, 00000, REALS),
        SCL_ROW(LUMINANCE, 1, 00007, REALS),
        /* As the conformance suite has them: the ignored channel takes no room. */
        SCL_ROW(RX, 1, 00777, PLAIN),
        SCL_ROW(RGX, 2, 00177, PLAIN),
        SCL_ROW(RGBX, 3, 00127, PACKED),
        SCL_ROW(DEPTH, 1, 00777, DEPTHS),
        SCL_ROW(SRGB, 3, 00127, SCL_TYPE(UNORM8)),
        SCL_ROW(SRGBX, 4, 00127, SCL_TYPE(UNORM8)),
        SCL_ROW(SRGBA, 4, 00123, SCL_TYPE(UNORM8)),
        SCL_ROW(SBGRA, 4, 02103, SCL_TYPE(UNORM8)),
#undef SCL_ROW
#undef SCL_TYPE
    };
    static const struct {
        uint32_t encoding, size, packed_bytes;
    } types[SCL_CHANNEL_END - SCL_CHANNEL_FIRST] = {
#define SCL_ROW(name, encoding, ...) [SCL_CHANNEL_##name - SCL_CHANNEL_FIRST] = {SCL_ENCODING_##encoding, __VA_ARGS__}
        SCL_ROW(SNORM8, SNORM, 0, 0),
        SCL_ROW(SNORM16, SNORM, 1, 0),
        SCL_ROW(UNORM8, UNORM, 0, 0),
        SCL_ROW(UNORM16, UNORM, 1, 0),
        SCL_ROW(565, UNORM, SCL_CHANNEL_PACKED, 2),
        SCL_ROW(555, UNORM, SCL_CHANNEL_PACKED, 2),
        SCL_ROW(101010, UNORM, SCL_CHANNEL_PACKED, 4),
        SCL_ROW(101010_2, UNORM, SCL_CHANNEL_PACKED, 4),
        SCL_ROW(INT8, INT, 0, 0),
        SCL_ROW(INT16, INT, 1, 0),
        SCL_ROW(INT32, INT, 2, 0),
        SCL_ROW(UINT8, UINT, 0, 0),
        SCL_ROW(UINT16, UINT, 1, 0),
        SCL_ROW(UINT32, UINT, 2, 0),
        SCL_ROW(HALF, HALF, 1, 0),
        SCL_ROW(FLOAT, FLOAT, 2, 0),
#undef SCL_ROW
    };
    order -= SCL_ORDER_FIRST;
    type -= SCL_CHANNEL_FIRST;
    if (order >= sizeof orders / sizeof *orders || type >= sizeof types / sizeof *types ||
        !(orders[order].types >> type & 1))
        return 0;
    uint32_t bytes = types[type].packed_bytes ? types[type].packed_bytes : orders[order].channels << types[type].size;
    return order << SCL_FORMAT_ORDER | type << SCL_FORMAT_TYPE | types[type].encoding << SCL_FORMAT_ENCODING |
           types[type].size << SCL_FORMAT_CHANNEL | bytes << SCL_FORMAT_BYTES | orders[order].slots << SCL_FORMAT_SLOTS;
}
#endif
