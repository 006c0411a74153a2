/* The formats of OpenCL C's printf: C's, with vectors. The C library converts each element. */
#include "runtime/kernel/format.h"

#include "builtins/abi.h"
#include "builtins/count.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FIELD = 1 << 20 };

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    char flags[sizeof "-+ #0"];
    int width;
    int precision;          /* Negative if there is none. */
    int element_count;      /* 1 for a scalar. */
    unsigned integer_bytes; /* From the length, or 0. */
    char letter;
};

struct argument {
    struct scl_printf_argument shape;
    const char *elements;
};

static bool read_number(const char **format, int *number)
{
    for (*number = 0; **format >= '0' && **format <= '9' && *number <= LARGEST_FIELD; ++*format)
        *number = *number * 10 + (**format - '0');
    return *number <= LARGEST_FIELD;
}

static bool skip(const char **format, const char *prefix)
{
    bool found = strncmp(*format, prefix, strlen(prefix)) == 0;
    *format += found ? strlen(prefix) : 0;
    return found;
}

/* `*format` is just past the percent sign. */
static bool read_conversion(const char **format, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1, .element_count = 1};
    for (; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(conversion->flags, **format))
            conversion->flags[strlen(conversion->flags)] = **format;
    if (!read_number(format, &conversion->width) ||
        (skip(format, ".") && !read_number(format, &conversion->precision)) ||
        (skip(format, "v") && !read_number(format, &conversion->element_count)))
        return false;

    /* OpenCL C has no `ll`, but programs use it for its 64-bit types. */
    static const struct {
        const char *name;
        unsigned bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < SCL_COUNT(lengths) && !conversion->integer_bytes; i++)
        if (skip(format, lengths[i].name))
            conversion->integer_bytes = lengths[i].bytes;
    conversion->letter = **format;
    *format += conversion->letter != '\0';
    return conversion->letter != '\0';
}

static bool take_argument(const char **arguments, size_t *bytes_left, struct argument *argument)
{
    if (*bytes_left < sizeof argument->shape)
        return false;
    memcpy(&argument->shape, *arguments, sizeof argument->shape);
    size_t element_bytes = argument->shape.element_bytes;
    size_t bytes = sizeof argument->shape + (element_bytes * argument->shape.element_count + 7) / 8 * 8;
    if (bytes > *bytes_left || element_bytes == 0 || element_bytes > sizeof(uint64_t))
        return false;
    argument->elements = *arguments + sizeof argument->shape;
    *arguments += bytes;
    *bytes_left -= bytes;
    return true;
}

union element {
    uint64_t bits;
    const char *pointer;
    double wide;
    float single;
    __extension__ _Float16 narrow;
};

static bool print_integer(FILE *out, const char *spec, const struct conversion *conversion, uint64_t bits,
                          unsigned bytes)
{
    unsigned named_bytes = conversion->integer_bytes ? conversion->integer_bytes : sizeof(int);
    if (named_bytes < bytes && (conversion->integer_bytes || conversion->element_count == 1))
        bytes = named_bytes;
    unsigned unused_bits = 64 - 8 * bytes;
    bits <<= unused_bits;
    long long value =
        strchr("di", conversion->letter) ? (long long)bits >> unused_bits : (long long)(bits >> unused_bits);
    return fprintf(out, spec, conversion->width, conversion->precision, value) >= 0;
}

/* Only this depends on the locale. A bad string faults, which must not leave the thread in ours. */
static bool print_real(FILE *out, const char *spec, const struct conversion *conversion, double value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    locale_t usual = uselocale(plain);
    bool printed = fprintf(out, spec, conversion->width, conversion->precision, value) >= 0;
    uselocale(usual);
    freelocale(plain);
    return printed;
}

static bool print_element(FILE *out, const struct conversion *conversion, const struct argument *argument, int index)
{
    unsigned bytes = argument->shape.element_bytes, kind = argument->shape.kind;
    union element element = {0};
    memcpy(&element, argument->elements + (size_t)index * bytes, bytes);
    int width = conversion->width, precision = conversion->precision;
    bool is_integer = strchr("diouxX", conversion->letter);
    char spec[sizeof "%-+ #0*.*lld"];
    snprintf(spec, sizeof spec, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", conversion->letter);

    if (is_integer)
        return kind != SCL_PRINTF_FLOAT && print_integer(out, spec, conversion, element.bits, bytes);
    if (strchr("aAeEfFgG", conversion->letter)) {
        double value = bytes == 2 ? (double)element.narrow : bytes == 4 ? (double)element.single : element.wide;
        return kind == SCL_PRINTF_FLOAT && print_real(out, spec, conversion, value);
    }
    switch (conversion->letter) {
    case 'c':
        return kind == SCL_PRINTF_INTEGER && fprintf(out, spec, width, -1, (int)element.bits) >= 0;
    case 's':
        return kind == SCL_PRINTF_POINTER &&
               fprintf(out, spec, width, precision, element.pointer ? element.pointer : "(null)") >= 0;
    case 'p':
        return kind != SCL_PRINTF_FLOAT && fprintf(out, spec, width, -1, element.pointer) >= 0;
    default:
        return false;
    }
}

bool scl_format_print(FILE *out, const char *format, const void *packed, size_t arguments_bytes)
{
    for (const char *arguments = packed; format;) {
        size_t plain_bytes = strcspn(format, "%");
        fwrite(format, 1, plain_bytes, out);
        format += plain_bytes;
        if (!skip(&format, "%"))
            return true;
        struct conversion conversion;
        struct argument argument;
        if (!read_conversion(&format, &conversion))
            return false;
        if (conversion.letter == '%') {
            fputc('%', out);
            continue;
        }
        if (!take_argument(&arguments, &arguments_bytes, &argument) ||
            conversion.element_count != argument.shape.element_count)
            return false;
        for (int i = 0; i < conversion.element_count; i++)
            if ((i > 0 && fputc(',', out) == EOF) || !print_element(out, &conversion, &argument, i))
                return false;
    }
    return false;
}
