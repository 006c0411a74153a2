/* Compares a block element by element, as the type that the kernel gives it. */
#include "tools/capture/comparison.h"

#include "abi/count.h"
#include "abi/image.h"
#include "tools/text.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

enum { SHOWN_ELEMENTS = 5 };

enum meaning { UNKNOWN, SIGNED, UNSIGNED, REAL };

struct element {
    enum meaning meaning;
    unsigned bytes;
    unsigned width;     /* The components of a vector, or the channels of a texel. */
    bool is_normalised; /* An integer that stands for a real, so that its steps are ulps. */
};

static struct element parse_type(const char *type)
{
    static const struct {
        const char *name;
        enum meaning meaning;
        unsigned bytes;
    } scalars[] = {{"char", SIGNED, 1}, {"uchar", UNSIGNED, 1}, {"short", SIGNED, 2}, {"ushort", UNSIGNED, 2},
                   {"int", SIGNED, 4},  {"uint", UNSIGNED, 4},  {"long", SIGNED, 8},  {"ulong", UNSIGNED, 8},
                   {"half", REAL, 2},   {"float", REAL, 4},     {"double", REAL, 8}};
    static const char atomic[] = "_Atomic(", vector[] = " __attribute__((ext_vector_type(";
    type += strncmp(type, atomic, strlen(atomic)) ? 0 : strlen(atomic);
    for (size_t i = 0; i < SCL_COUNT(scalars); i++) {
        if (strncmp(type, scalars[i].name, strlen(scalars[i].name)) != 0)
            continue;
        char *rest = (char *)type + strlen(scalars[i].name);
        rest += strncmp(rest, vector, strlen(vector)) ? 0 : strlen(vector);
        unsigned long width = isdigit((unsigned char)*rest) ? strtoul(rest, &rest, 10) : 1;
        rest += strspn(rest, ")");
        if (width >= 1 && width <= 16 && (!*rest || strcmp(rest, "*") == 0))
            return (struct element){scalars[i].meaning, scalars[i].bytes, (unsigned)width, false};
    }
    return (struct element){UNKNOWN, 4, 1, false};
}

bool scl_comparison_knows_type(const char *type)
{
    return parse_type(type).meaning != UNKNOWN;
}

static struct element of_image(const struct scl_captured_image *image)
{
    uint32_t format = scl_format_make(image->order, image->channel), size = format >> SCL_FORMAT_CHANNEL & 3;
    uint32_t encoding = scl_format_encoding(format), texel_bytes = scl_format_texel_bytes(format);
    if (size == SCL_CHANNEL_PACKED)
        return (struct element){UNKNOWN, texel_bytes, 1, false};
    return (struct element){encoding >= SCL_ENCODING_HALF                                    ? REAL
                            : encoding == SCL_ENCODING_INT || encoding == SCL_ENCODING_SNORM ? SIGNED
                                                                                             : UNSIGNED,
                            1U << size, texel_bytes >> size, encoding <= SCL_ENCODING_SNORM};
}

static struct element of_block(const struct scl_capture_block *block, const struct scl_tolerance *tolerance)
{
    if (block->facts.kind == SCL_BLOCK_IMAGE)
        return of_image(&block->facts.image);
    struct element element = parse_type(block->type);
    /* Compilers, and hosts that add offsets, pass anything as a pointer to bytes. */
    bool is_untyped = element.meaning == UNKNOWN || (element.bytes == 1 && element.width == 1);
    return is_untyped && tolerance->type ? parse_type(tolerance->type) : element;
}

static int64_t as_signed(struct element element, uint64_t bits)
{
    unsigned shift = 64 - 8 * element.bytes;
    return (int64_t)(bits << shift) >> shift;
}

static double as_real(struct element element, uint64_t bits)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {bits};
    if (element.bytes > 2)
        return element.bytes == 8 ? number.wide : number.narrow;
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                 : ldexp(exponent ? fraction + 1024 : fraction, MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

/* Numbers that are next to each other have ranks that are. The two zeros are one step apart. */
static int64_t rank_of(struct element element, uint64_t bits)
{
    if (element.meaning != REAL)
        return element.meaning == SIGNED ? as_signed(element, bits) : (int64_t)bits;
    int64_t number = as_signed(element, bits);
    return number < 0 ? number ^ (int64_t)(UINT64_MAX >> (65 - 8 * element.bytes)) : number;
}

/* UINT64_MAX if no tolerance covers the difference. */
static uint64_t ulps_between(struct element element, uint64_t a, uint64_t b)
{
    if (element.meaning == REAL && isnan(as_real(element, a)) && isnan(as_real(element, b)))
        return 0;
    if (element.meaning == REAL ? !isfinite(as_real(element, a)) || !isfinite(as_real(element, b))
                                : !element.is_normalised)
        return UINT64_MAX;
    int64_t x = rank_of(element, a), y = rank_of(element, b);
    return (uint64_t)MAX(x, y) - (uint64_t)MIN(x, y);
}

static void print_value(FILE *out, struct element element, uint64_t bits)
{
    if (element.meaning == REAL)
        fprintf(out, "%.*g", element.bytes == 8 ? 17 : element.bytes == 4 ? 9 : 5, as_real(element, bits));
    else if (element.meaning == SIGNED)
        fprintf(out, "%ld", as_signed(element, bits));
    else if (element.meaning == UNSIGNED)
        fprintf(out, "%lu", bits);
    else
        fprintf(out, "0x%0*lx", 2 * (int)element.bytes, bits);
}

static void print_texel(FILE *out, const struct scl_captured_image *image, uint64_t row_pitch, uint64_t offset)
{
    uint64_t size[3], texel_bytes = scl_format_image_texel_bytes(image);
    uint32_t level = 0;
    for (uint64_t bytes; (bytes = scl_format_level(image, level, size)) <= offset && level + 1 < image->level_count;) {
        offset -= bytes;
        level++;
    }
    row_pitch = row_pitch ? row_pitch : size[0] * texel_bytes;
    fprintf(out, "texel (%lu, %lu, %lu)", offset % row_pitch / texel_bytes, offset / row_pitch % size[1],
            offset / row_pitch / size[1]);
    if (level)
        fprintf(out, " of level %u", level);
}

static void print_place(FILE *out, const struct scl_capture *capture, const struct scl_capture_block *block,
                        struct element element, uint64_t offset)
{
    uint64_t index = offset / element.bytes, stride = element.width == 3 ? 4 : element.width;
    if (block->facts.kind == SCL_BLOCK_IMAGE) {
        bool is_packed = capture->blocks[block->root].facts.kind == SCL_BLOCK_IMAGE;
        print_texel(out, &block->facts.image, is_packed ? 0 : block->facts.image.row_pitch, offset);
        if (element.width > 1)
            fprintf(out, ", channel %lu,", index % element.width);
    } else if (element.meaning == UNKNOWN) {
        fprintf(out, "the word at byte %lu", offset);
    } else {
        scl_text_print(out, element.width > 1 ? "%s[%lu].s%lx" : "%s[%lu]", block->name, index / stride,
                       index % stride);
    }
}

static uint64_t load(const char *data, uint64_t offset, uint64_t bytes, struct element element)
{
    uint64_t bits = 0;
    memcpy(&bits, data + offset, MIN(element.bytes, bytes - offset));
    return bits;
}

struct differences {
    uint64_t count, most_ulps;
    uint64_t offsets[SHOWN_ELEMENTS];
};

static struct differences find_differences(const struct scl_capture_block *block, struct element element,
                                           const char *found, const char *captured, uint64_t allowed_ulps)
{
    struct differences differences = {0};
    uint64_t bytes = block->facts.bytes;
    bool has_padding = element.width == 3 && block->facts.kind != SCL_BLOCK_IMAGE;
    for (uint64_t offset = 0; offset < bytes; offset += element.bytes) {
        uint64_t a = load(found, offset, bytes, element), b = load(captured, offset, bytes, element);
        uint64_t ulps = a == b || (has_padding && offset / element.bytes % 4 == 3) ? 0 : ulps_between(element, a, b);
        if (ulps <= allowed_ulps)
            continue;
        if (differences.count < SHOWN_ELEMENTS)
            differences.offsets[differences.count] = offset;
        differences.count++;
        differences.most_ulps = MAX(differences.most_ulps, ulps);
    }
    return differences;
}

bool scl_comparison_check(FILE *out, const struct scl_capture *capture, size_t place, const char *found,
                          const struct scl_tolerance *tolerance)
{
    const struct scl_capture_block *block = &capture->blocks[place], *root = &capture->blocks[block->root];
    const char *captured = (root->after ? root->after : root->before) + block->root_offset;
    uint64_t bytes = block->facts.bytes;
    found += block->root_offset;
    if (memcmp(found, captured, bytes) == 0)
        return true;
    struct element element = of_block(block, tolerance);
    struct differences differences = find_differences(block, element, found, captured, tolerance->ulps);
    if (!differences.count)
        return true;
    scl_text_print(out, "%s %s%s(memory %zu): %lu of %lu elements differ",
                   scl_format_word(scl_format_block_kinds, block->facts.kind), block->name, *block->name ? " " : "",
                   place, differences.count, howmany(bytes, element.bytes));
    fprintf(out, differences.most_ulps == UINT64_MAX ? "\n" : ", by up to %lu ulp%s\n", differences.most_ulps,
            scl_text_plural(differences.most_ulps));
    for (uint64_t i = 0; i < MIN(differences.count, SHOWN_ELEMENTS); i++) {
        fputs("  ", out);
        print_place(out, capture, block, element, differences.offsets[i]);
        fputs(" is ", out);
        print_value(out, element, load(found, differences.offsets[i], bytes, element));
        fputs(", and was ", out);
        print_value(out, element, load(captured, differences.offsets[i], bytes, element));
        fputc('\n', out);
    }
    return false;
}
