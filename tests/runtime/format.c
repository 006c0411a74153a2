/* Kernels' printf formats as the C library does. */
#include "runtime/host/format.h"

#include "abi/count.h"
#include "abi/kernel.h"
#include "tests/testing.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(const char *wanted, const char *format, enum scl_printf_kind kind, const void *value)
{
    struct {
        struct scl_printf_argument shape;
        char value[8];
    } packed = {.shape = {.kind = kind, .element_bytes = 8, .element_count = 1}};
    memcpy(packed.value, value, sizeof packed.value);
    struct scl_printed text = {0};
    assert_true(scl_format_print(&text, format, &packed, sizeof packed));
    if (text.bytes != strlen(wanted) || memcmp(text.data, wanted, text.bytes) != 0)
        fail_msg("%s gives \"%.*s\", not \"%s\"", format, (int)text.bytes, text.data, wanted);
    free(text.data);
}

static void compare_letters(const char *start)
{
    static const long integers[] = {0, 1, -1, 8, 255, -123456789, INT64_MAX, INT64_MIN};
    static const double reals[] = {0,    -0.0, 0.5,   2.5,     -1.0 / 3,     99.9,     100000,    1234567,
                                   1e-4, 1e-5, 1e100, DBL_MAX, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
    char format[64], wanted[512];
    for (const char *letter = "diouxX"; *letter; letter++)
        for (size_t i = 0; i < SCL_COUNT(integers); i++) {
            snprintf(format, sizeof format, "<%sl%c>", start, *letter);
            snprintf(wanted, sizeof wanted, format, integers[i]);
            expect(wanted, format, SCL_PRINTF_INTEGER, &integers[i]);
        }
    for (const char *letter = "aAeEfFgG"; *letter; letter++)
        for (size_t i = 0; i < SCL_COUNT(reals); i++) {
            snprintf(format, sizeof format, "<%s%c>", start, *letter);
            snprintf(wanted, sizeof wanted, format, reals[i]);
            expect(wanted, format, SCL_PRINTF_FLOAT, &reals[i]);
        }
    const char *string = "seven words";
    snprintf(format, sizeof format, "<%ss>", start);
    snprintf(wanted, sizeof wanted, format, string);
    expect(wanted, format, SCL_PRINTF_POINTER, (const void *)&string);
}

static void every_flag_width_and_precision(void **state)
{
    (void)state;
    static const char *const fields[] = {"", "3", "30", ".", ".0", ".1", "12.4", ".20", "40.25"};
    for (unsigned flags = 0; flags < 32; flags++)
        for (size_t i = 0; i < SCL_COUNT(fields); i++) {
            char start[32] = "%", *end = start + 1;
            for (unsigned bit = 0; bit < 5; bit++)
                if (flags >> bit & 1)
                    *end++ = "-+ #0"[bit];
            memcpy(end, fields[i], strlen(fields[i]));
            compare_letters(start);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_flag_width_and_precision)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
