/* When a process counts as one that throws optimised code away. */
#include "runtime/code/churn.h"

#include "tests/testing.h"

#define MS UINT64_C(1000000)

static void waste_adds_up_and_long_runs_pay_it_back(void **state)
{
    (void)state;
    scl_churn_settle(60 * MS, 0);
    scl_churn_settle(500 * MS, 490 * MS);
    assert_false(scl_churn_wastes_optimising());
    scl_churn_settle(60 * MS, 5 * MS);
    assert_true(scl_churn_wastes_optimising());

    /* Neither waste nor gain is remembered for ever. */
    scl_churn_settle(60000 * MS, 0);
    scl_churn_settle(0, 1000 * MS);
    assert_false(scl_churn_wastes_optimising());
    scl_churn_settle(0, 60000 * MS);
    scl_churn_settle(150 * MS, 0);
    assert_true(scl_churn_wastes_optimising());
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(waste_adds_up_and_long_runs_pay_it_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
