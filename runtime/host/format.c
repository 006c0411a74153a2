/* The formats of OpenCL C's printf: C's, with vectors.
 *
 * The C library's printf is no use here, since an application can register its own handler for any conversion. */
#include "runtime/host/format.h"

#include "abi/count.h"
#include "abi/kernel.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGEST_FIELD = 1 << 20,
    LONGEST_REAL = 320, /* A double's whole part, point and exponent, without the digits that a precision asks for. */
};

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    bool left, plus, space, alternate, zeros;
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

union element {
    uint64_t bits; /* The low half of a wider integer. */
    const char *pointer;
    double wide;
    float single;
    __extension__ _Float16 narrow;
};

struct printer {
    struct scl_printed *out;
    const char *format, *arguments; /* What is left of each. */
    size_t arguments_bytes;
    bool failed;
};

static bool reserve(struct printer *printer, size_t bytes)
{
    struct scl_printed *out = printer->out;
    if (bytes < out->capacity_bytes - out->bytes)
        return true;
    size_t capacity_bytes = 2 * (out->bytes + bytes) + 1;
    char *data = realloc(out->data, capacity_bytes);
    if (data)
        *out = (struct scl_printed){data, out->bytes, capacity_bytes};
    printer->failed |= !data;
    return data != NULL;
}

/* Opens a gap at `at`, and returns it. Returns NULL without memory. */
static char *insert(struct printer *printer, size_t at, size_t bytes)
{
    if (!reserve(printer, bytes))
        return NULL;
    char *gap = printer->out->data + at;
    memmove(gap + bytes, gap, printer->out->bytes - at);
    printer->out->bytes += bytes;
    return gap;
}

static void insert_copies(struct printer *printer, size_t at, char character, size_t count)
{
    char *gap = insert(printer, at, count);
    if (gap)
        memset(gap, character, count);
}

static void append(struct printer *printer, const char *text, size_t bytes)
{
    char *gap = insert(printer, printer->out->bytes, bytes);
    if (gap)
        memcpy(gap, text, bytes);
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static bool skip(struct printer *printer, const char *prefix)
{
    bool found = strncmp(printer->format, prefix, strlen(prefix)) == 0;
    printer->format += found ? strlen(prefix) : 0;
    return found;
}

static bool take_argument(struct printer *printer, struct argument *argument)
{
    if (printer->arguments_bytes < sizeof argument->shape)
        return false;
    memcpy(&argument->shape, printer->arguments, sizeof argument->shape);
    size_t element_bytes = argument->shape.element_bytes;
    size_t bytes = sizeof argument->shape + (element_bytes * argument->shape.element_count + 7) / 8 * 8;
    if (bytes > printer->arguments_bytes || element_bytes == 0)
        return false;
    argument->elements = printer->arguments + sizeof argument->shape;
    printer->arguments += bytes;
    printer->arguments_bytes -= bytes;
    return true;
}

static union element element_of(const struct argument *argument, size_t index)
{
    union element element = {0};
    size_t bytes = argument->shape.element_bytes;
    memcpy(&element, argument->elements + index * bytes, MIN(bytes, sizeof element));
    return element;
}

static bool read_digits(struct printer *printer, int *number)
{
    for (*number = 0; is_one_of(*printer->format, "0123456789"); printer->format++)
        *number = MIN(*number * 10 + (*printer->format - '0'), LARGEST_FIELD + 1);
    return *number <= LARGEST_FIELD;
}

static bool read_number(struct printer *printer, int *number)
{
    if (!skip(printer, "*"))
        return read_digits(printer, number);
    struct argument argument;
    if (!take_argument(printer, &argument) || argument.shape.kind != SCL_PRINTF_INTEGER ||
        argument.shape.element_count != 1)
        return false;
    *number = (int)element_of(&argument, 0).bits;
    return *number >= -LARGEST_FIELD && *number <= LARGEST_FIELD;
}

/* The format is just past the percent sign. Returns false if a number is out of range. */
static bool read_conversion(struct printer *printer, struct conversion *conversion)
{
    const char *flags = printer->format;
    size_t flag_count = strspn(flags, "-+ #0'");
    printer->format += flag_count;
    *conversion = (struct conversion){.left = memchr(flags, '-', flag_count),
                                      .plus = memchr(flags, '+', flag_count),
                                      .space = memchr(flags, ' ', flag_count),
                                      .alternate = memchr(flags, '#', flag_count),
                                      .zeros = memchr(flags, '0', flag_count),
                                      .precision = -1,
                                      .element_count = 1};
    bool is_valid = read_number(printer, &conversion->width);
    is_valid &= !skip(printer, ".") || read_number(printer, &conversion->precision);
    is_valid &= !skip(printer, "v") || read_digits(printer, &conversion->element_count);
    if (is_valid && conversion->width < 0) {
        conversion->left = true;
        conversion->width = -conversion->width;
    }

    /* OpenCL C has only `hh`, `hl`, `h` and `l`, but programs bring the others from C. */
    static const struct {
        const char *name;
        unsigned bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}, {"L", 8}};
    for (size_t i = 0; i < SCL_COUNT(lengths) && !conversion->integer_bytes; i++)
        if (skip(printer, lengths[i].name))
            conversion->integer_bytes = lengths[i].bytes;
    conversion->letter = *printer->format;
    printer->format += conversion->letter != '\0';
    return is_valid;
}

static void append_sign(struct printer *printer, const struct conversion *conversion, bool is_negative)
{
    if (is_negative || conversion->plus || conversion->space)
        append(printer, is_negative ? "-" : conversion->plus ? "+" : " ", 1);
}

/* The functions that print an element return where zeros would fill its field, or this. */
#define NO_ZEROS SIZE_MAX

static size_t print_integer(struct printer *printer, const struct conversion *conversion, uint64_t bits, unsigned bytes)
{
    char letter = conversion->letter;
    unsigned unused_bits = 64 - 8 * MIN(bytes, 8), base = letter == 'o' ? 8 : is_one_of(letter, "xX") ? 16 : 10;
    int64_t extended = (int64_t)(bits << unused_bits) >> unused_bits;
    uint64_t magnitude = bits << unused_bits >> unused_bits;
    if (is_one_of(letter, "di")) {
        append_sign(printer, conversion, extended < 0);
        magnitude = extended < 0 ? -(uint64_t)extended : magnitude;
    }
    if (conversion->alternate && base == 16 && magnitude)
        append(printer, (char[]){'0', letter}, 2);

    char digits[22];
    size_t count = 0, start = printer->out->bytes;
    for (; magnitude; magnitude /= base)
        digits[sizeof digits - ++count] = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[magnitude % base];
    size_t least = conversion->precision < 0 ? 1 : (size_t)conversion->precision;
    insert_copies(printer, start, '0', MAX(least, count + (conversion->alternate && base == 8)) - count);
    append(printer, digits + sizeof digits - count, count);
    return conversion->precision < 0 ? start : NO_ZEROS;
}

/* Writes a string just past the end of the text, and returns it. Returns NULL without memory. */
static const char *convert_real(struct printer *printer, char letter, int precision, double value)
{
    char format[sizeof "%.12345678f"], *start = format + sizeof format;
    *--start = '\0';
    *--start = letter;
    for (int rest = precision; rest > 0; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (precision >= 0)
        *--start = '.';
    *--start = '%';

    size_t capacity_bytes = LONGEST_REAL + (size_t)MAX(precision, 0);
    locale_t plain = reserve(printer, capacity_bytes) ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    printer->failed |= !plain;
    if (!plain)
        return NULL;
    /* On x86 the C library rounds as the x87 unit is set to, which is not the mode that kernels run in. */
    femode_t mode;
    fegetmode(&mode);
    fesetround(FE_TONEAREST);
    locale_t usual = uselocale(plain);
    char *text = printer->out->data + printer->out->bytes;
    strfromd(text, capacity_bytes, start, value);
    uselocale(usual);
    fesetmode(&mode);
    freelocale(plain);
    return text;
}

/* `%#g`, which keeps its trailing zeros. */
static const char *convert_general(struct printer *printer, const struct conversion *conversion, double value)
{
    int digits = conversion->precision < 0 ? 6 : MAX(conversion->precision, 1);
    const char *text = convert_real(printer, conversion->letter == 'g' ? 'e' : 'E', digits - 1, value);
    if (!text)
        return NULL;
    long exponent = strtol(text + strcspn(text, "eE") + 1, NULL, 10);
    return exponent >= -4 && exponent < digits ? convert_real(printer, 'f', digits - 1 - (int)exponent, value) : text;
}

static size_t print_real(struct printer *printer, const struct conversion *conversion, double value)
{
    append_sign(printer, conversion, signbit(value));
    bool is_hex = is_one_of(conversion->letter, "aA"), has_point = conversion->alternate && isfinite(value);
    const char *text = has_point && is_one_of(conversion->letter, "gG")
                           ? convert_general(printer, conversion, fabs(value))
                           : convert_real(printer, conversion->letter, conversion->precision, fabs(value));
    if (!text)
        return NO_ZEROS;
    size_t start = printer->out->bytes;
    printer->out->bytes += strlen(text);
    if (has_point && !strchr(text, '.'))
        insert_copies(printer, start + strcspn(text, is_hex ? "pP" : "eE"), '.', 1);
    return isfinite(value) ? start + (is_hex ? strlen("0x") : 0) : NO_ZEROS;
}

static size_t print_string(struct printer *printer, const char *string, int precision)
{
    append(printer, string, precision < 0 ? strlen(string) : strnlen(string, (size_t)precision));
    return NO_ZEROS;
}

static size_t print_value(struct printer *printer, const struct conversion *conversion, union element element,
                          unsigned bytes)
{
    switch (conversion->letter) {
    case 'c':
        append(printer, &(char){(char)element.bits}, 1);
        return NO_ZEROS;
    case 's':
        return print_string(printer, element.pointer ? element.pointer : "(null)", conversion->precision);
    case 'p':
        if (!element.bits)
            return print_string(printer, "(nil)", -1);
        return print_integer(printer, &(struct conversion){.alternate = true, .precision = -1, .letter = 'x'},
                             element.bits, bytes);
    default:
        break;
    }
    if (!is_one_of(conversion->letter, "diouxX"))
        return print_real(printer, conversion,
                          bytes == 2   ? (double)element.narrow
                          : bytes == 4 ? (double)element.single
                                       : element.wide);
    if (conversion->integer_bytes || conversion->element_count == 1)
        bytes = MIN(bytes, conversion->integer_bytes ? conversion->integer_bytes : sizeof(int));
    return print_integer(printer, conversion, element.bits, bytes);
}

static void print_field(struct printer *printer, const struct conversion *conversion, union element element,
                        unsigned bytes)
{
    size_t start = printer->out->bytes, digits = print_value(printer, conversion, element, bytes);
    size_t end = printer->out->bytes, missing = MAX((size_t)conversion->width, end - start) - (end - start);
    bool has_zeros = conversion->zeros && !conversion->left && digits != NO_ZEROS;
    insert_copies(printer, has_zeros ? digits : conversion->left ? end : start, has_zeros ? '0' : ' ', missing);
}

/* Makes the conversion suit the argument. Returns whether it already did. */
static bool fit(struct conversion *conversion, struct scl_printf_argument shape)
{
    /* The first of each is what a misfit gets. */
    const char *letters = shape.kind == SCL_PRINTF_FLOAT     ? "gGaAeEfF"
                          : shape.kind == SCL_PRINTF_POINTER ? "psdiouxX"
                                                             : "diouxXcp";
    bool suits = is_one_of(conversion->letter, letters), has_count = conversion->element_count == shape.element_count;
    conversion->element_count = shape.element_count;
    if (!suits) {
        conversion->letter = letters[0];
        conversion->precision = -1;
        conversion->integer_bytes = sizeof(uint64_t);
    }
    return suits && has_count;
}

/* Returns false if there is nothing to print but the conversion itself. */
static bool print_conversion(struct printer *printer)
{
    struct conversion conversion;
    bool is_valid = read_conversion(printer, &conversion);
    if (conversion.letter == '%') {
        append(printer, "%", 1);
        return true;
    }
    /* One that C knows takes its argument even if it is refused, so that the later ones get theirs. */
    struct argument argument;
    if (!is_one_of(conversion.letter, "diouxXaAeEfFgGcspn") || !take_argument(printer, &argument) || !is_valid ||
        conversion.letter == 'n')
        return false;
    printer->failed |= !fit(&conversion, argument.shape);
    for (size_t i = 0; i < argument.shape.element_count; i++) {
        append(printer, ",", i > 0);
        print_field(printer, &conversion, element_of(&argument, i), argument.shape.element_bytes);
    }
    return true;
}

bool scl_format_print(struct scl_printed *out, const char *format, const void *packed, size_t arguments_bytes)
{
    if (!format)
        return false;
    struct printer printer = {out, format, packed, arguments_bytes, false};
    while (*printer.format) {
        const char *start = printer.format;
        if (!skip(&printer, "%"))
            printer.format += strcspn(start, "%");
        else if (print_conversion(&printer))
            continue;
        else
            printer.failed = true;
        append(&printer, start, (size_t)(printer.format - start));
    }
    return !printer.failed;
}
