/* When a kernel is hot, with made-up times. Its program has no bitcode, so no compilation comes to anything. */
#include "runtime/code/tiers.h"

#include "tests/testing.h"

enum { US = 1000, MS = 1000000, SMALL = 1024, LARGE = 1 << 17, MOST_KERNELS = 16 };

static struct scl_module module = {.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
static struct scl_kernel_info kernels[MOST_KERNELS], *info = kernels;

static void take_new_kernel(void)
{
    *++info = (struct scl_kernel_info){&module, "k", .mode.specialises = true};
}

static bool reports_hot(uint64_t items, struct scl_progress progress)
{
    const struct scl_launch range = {{items, 1, 1}, .local_size = {64, 1, 1}, .group_count = {items / 64, 1, 1}};
    const struct scl_variant *baseline = scl_tiers_choose(info, &range, NULL);
    const struct scl_launch_facts facts = scl_keys_gather_facts(baseline, &range, NULL, true, 0);
    return scl_tiers_count(baseline, NULL, &facts, progress);
}

static bool ends_hot(uint64_t items, uint64_t ns)
{
    return reports_hot(items, (struct scl_progress){ns, ns, .has_ended = true});
}

static void small_launches_add_up(void **state)
{
    (void)state;
    take_new_kernel();
    int count = 1;
    while (!ends_hot(SMALL, 100ULL * US))
        count++;
    assert_in_range(count, 101, 106);
}

static void a_second_large_launch_is_hot_and_a_first_is_not(void **state)
{
    (void)state;
    take_new_kernel();
    assert_false(ends_hot(SMALL, 5ULL * MS));
    assert_false(ends_hot(SMALL, 900ULL * US));
    assert_true(ends_hot(SMALL, MS));
    take_new_kernel();
    assert_false(reports_hot(LARGE, (struct scl_progress){0}));
    assert_false(ends_hot(LARGE, US));
    assert_true(reports_hot(LARGE, (struct scl_progress){0}));
}

static void one_launch_is_hot_only_if_it_can_gain_itself(void **state)
{
    (void)state;
    take_new_kernel();
    assert_false(reports_hot(LARGE, (struct scl_progress){40ULL * MS, 40ULL * MS, .expected_ns = 100ULL * MS}));
    assert_true(reports_hot(LARGE, (struct scl_progress){10ULL * MS, 50ULL * MS, .expected_ns = 100ULL * MS}));
    take_new_kernel();
    assert_true(reports_hot(LARGE, (struct scl_progress){4ULL * MS, 4ULL * MS, .expected_ns = 200ULL * MS}));
}

static void a_process_that_hardly_runs_a_hot_kernel_starts_no_compiler(void **state)
{
    (void)state;
    take_new_kernel();
    assert_false(ends_hot(SMALL, US));
    info->history->baseline_ns = 20ULL * MS;
    assert_false(ends_hot(SMALL, 500ULL * US));
    assert_true(ends_hot(SMALL, 500ULL * US));
}

int main(void)
{
    setenv("SOFTCL_CACHE", "off", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_launches_add_up),
        cmocka_unit_test(a_second_large_launch_is_hot_and_a_first_is_not),
        cmocka_unit_test(one_launch_is_hot_only_if_it_can_gain_itself),
        cmocka_unit_test(a_process_that_hardly_runs_a_hot_kernel_starts_no_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
