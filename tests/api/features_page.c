/* The tables of docs/features.md agree with what the device reports. */
#include "tests/api/support.h"

static cl_name_version reported[512];
static size_t reported_count;

static void add_reported(cl_device_info query)
{
    size_t bytes, room_bytes = sizeof reported - reported_count * sizeof *reported;
    assert_ok(clGetDeviceInfo(device, query, room_bytes, reported + reported_count, &bytes));
    reported_count += bytes / sizeof *reported;
}

static bool is_reported(const char *row)
{
    for (const cl_name_version *at = reported; at < reported + reported_count; at++) {
        char start[128];
        snprintf(start, sizeof start, "| `%s` | %u.%u.%u |", at->name, CL_VERSION_MAJOR(at->version),
                 CL_VERSION_MINOR(at->version), CL_VERSION_PATCH(at->version));
        if (strncmp(row, start, strlen(start)) == 0)
            return true;
    }
    return false;
}

static void check_page(const char *version)
{
    /* Only OpenCL 3.0 has a query for the features of the language. */
    bool has_language = strcmp(version, "3.0") >= 0;
    add_reported(CL_DEVICE_EXTENSIONS_WITH_VERSION);
    if (has_language)
        add_reported(CL_DEVICE_OPENCL_C_FEATURES);

    FILE *page = fopen(SOURCE_FOLDER "/../../docs/features.md", "re");
    if (!page) {
        fail_msg("cannot read the page");
        return;
    }
    size_t count = 0;
    for (char row[512], name[128], since[4]; fgets(row, sizeof row, page);) {
        if (sscanf(row, "| `%127[^`]` | %*[0-9.] | %3[0-9.] |", name, since) != 2 || (name[0] == '_' && !has_language))
            continue;
        bool offered = strcmp(since, version) <= 0 && (getenv("SOFTCL_EXTENSIONS") || !strstr(row, "=all"));
        if (offered != is_reported(row))
            fail_msg("the device disagrees with %s", row);
        count += offered;
    }
    fclose(page);
    if (count != reported_count)
        fail_msg("the device reports %zu names, and the page has %zu of them", reported_count, count);
}

TEST(by_default)
{
    check_page("3.1");
}

TEST(on_request, "SOFTCL_EXTENSIONS=all")
{
    check_page("3.1");
}

TEST(under_1_1, "SOFTCL_PROFILE=1.1")
{
    check_page("1.1");
}

TEST(under_1_2, "SOFTCL_PROFILE=1.2")
{
    check_page("1.2");
}

TEST(under_2_0, "SOFTCL_PROFILE=2.0")
{
    check_page("2.0");
}

TEST(under_3_0, "SOFTCL_PROFILE=3.0")
{
    check_page("3.0");
}
