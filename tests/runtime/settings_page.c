/* docs/settings.md agrees with the tables of settings and of limits. */
#include "abi/variant.h"
#include "runtime/base/opencl.h"
#include "tests/testing.h"

#include <stdio.h>
#include <string.h>

static char page[1 << 16];

static int read_page(void **state)
{
    (void)state;
    FILE *file = fopen("docs/settings.md", "re");
    if (!file)
        return -1;
    size_t bytes = fread(page, 1, sizeof page - 1, file);
    fclose(file);
    /* A bar in a table's cell is escaped. */
    char *end = page;
    for (size_t i = 0; i < bytes; i++)
        if (page[i] != '\\')
            *end++ = page[i];
    *end = '\0';
    return 0;
}

static void assert_rows(const char *const *rows, size_t count, const char *start_of_each)
{
    for (size_t i = 0; i < count; i++)
        if (!strstr(page, rows[i]))
            fail_msg("docs/settings.md has no row that starts with%s", rows[i]);
    size_t on_page = 0;
    for (const char *at = page; (at = strstr(at, start_of_each)); at++)
        on_page++;
    assert_int_equal(on_page, count);
}

static void each_setting_has_one_row_with_its_values(void **state)
{
    (void)state;
    const char *const rows[] = {
#define SCL_SETTING(field, variable, type, values, help) "\n| `" variable "` | `" values "` |",
#include "runtime/base/settings.def"
#undef SCL_SETTING
    };
    assert_rows(rows, SCL_COUNT(rows), "\n| `SOFTCL_");
}

static void each_limit_has_one_row_with_its_amounts(void **state)
{
    (void)state;
    const char *const rows[] = {
#define SCL_LIMIT(field, name, least, own, gpu, minimal)                                                               \
    "\n| `" name "=` | " least " | " own " | " gpu " | " minimal " |",
#include "runtime/base/limits.def"
#undef SCL_LIMIT
    };
    assert_rows(rows, SCL_COUNT(rows), "=` | ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_setting_has_one_row_with_its_values),
        cmocka_unit_test(each_limit_has_one_row_with_its_amounts),
    };
    return cmocka_run_group_tests(tests, read_page, NULL);
}
