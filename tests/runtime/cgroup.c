/* Limits are read from the sample trees in cgroups/. */
#include "runtime/process/cgroup.h"

#include "tests/testing.h"

static void assert_limits(const char *root, uint64_t cpus, uint64_t memory_bytes)
{
    struct scl_cgroup_limits limits = scl_cgroup_read_limits(root);
    assert_int_equal(limits.cpus, cpus);
    assert_int_equal(limits.memory_bytes, memory_bytes);
}

static void version_2_takes_the_tightest_ancestor(void **state)
{
    (void)state;
    assert_limits("tests/runtime/cgroups/v2", 3, 1 << 30);
}

static void version_1_is_found_when_only_the_own_group_is_mounted(void **state)
{
    (void)state;
    assert_limits("tests/runtime/cgroups/v1", 1, 1 << 29);
}

static void escaped_paths_are_followed_and_memory_high_counts(void **state)
{
    (void)state;
    assert_limits("tests/runtime/cgroups/escaped", 2, 1 << 28);
}

static void a_system_without_proc_has_no_limits(void **state)
{
    (void)state;
    assert_limits("tests/runtime/cgroups", UINT64_MAX, UINT64_MAX);
}

static void free_memory_is_that_of_the_fullest_group_and_includes_page_cache(void **state)
{
    (void)state;
    assert_int_equal(scl_cgroup_read_free_bytes("tests/runtime/cgroups/v2"), (4096 - 4000 + 100 + 200) << 20);
    assert_int_equal(scl_cgroup_read_free_bytes("tests/runtime/cgroups/v1"), (512 - 400 + 10 + 20) << 20);
    assert_int_equal(scl_cgroup_read_free_bytes("tests/runtime/cgroups"), UINT64_MAX);
}

static void a_group_past_memory_high_has_nothing_free(void **state)
{
    (void)state;
    assert_int_equal(scl_cgroup_read_free_bytes("tests/runtime/cgroups/escaped"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_is_found_when_only_the_own_group_is_mounted),
        cmocka_unit_test(escaped_paths_are_followed_and_memory_high_counts),
        cmocka_unit_test(a_system_without_proc_has_no_limits),
        cmocka_unit_test(free_memory_is_that_of_the_fullest_group_and_includes_page_cache),
        cmocka_unit_test(a_group_past_memory_high_has_nothing_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
