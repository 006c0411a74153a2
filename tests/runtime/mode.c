/* Modes combine: each keeps what the others ask for, unless the two cannot both hold. */
#include "runtime/device/mode.h"

#include "tests/testing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct scl_mode checked, plain;

static uint32_t instrument_one(const char *kernel)
{
    return strcmp(kernel, "checked") == 0 ? SCL_VARIANT_CHECKED : 0;
}

/* Settings are read once, so each case has a process. Returns true in that, and waits for it to succeed. */
static bool is_child(const char *settings, const char *condition)
{
    if (fork() == 0) {
        clearenv();
        for (char *setting = strtok(strdup(settings), " "); setting; setting = strtok(NULL, " "))
            putenv(setting);
        scl_mode_instrumenter = instrument_one;
        checked = scl_mode_for_kernel("checked");
        plain = scl_mode_for_kernel("plain");
        return true;
    }
    int status;
    if (wait(&status) < 0 || status != 0)
        fail_msg("under '%s', this is false: %s", settings, condition);
    return false;
}

#define assert_mode(settings, condition) (is_child(settings, #condition) ? _exit(!(condition)) : (void)0)

static void only_a_checked_kernel_leaves_the_vector_engine(void **state)
{
    (void)state;
    assert_mode("SOFTCL_CHECK=1", checked.engine == SCL_ENGINE_SCALAR && checked.is_observed && checked.keeps_groups);
    assert_mode("SOFTCL_CHECK=1", plain.engine == SCL_ENGINE_VECTOR && plain.specialises && !plain.is_observed);
}

static void the_checker_sees_what_confinement_would_drop(void **state)
{
    (void)state;
    assert_mode("SOFTCL_PROFILE=webcl", plain.variant_flags == (SCL_VARIANT_ZEROED | SCL_VARIANT_CONFINED));
    assert_mode("SOFTCL_PROFILE=webcl", checked.variant_flags == (SCL_VARIANT_ZEROED | SCL_VARIANT_CHECKED));
}

static void shuffling_yields_to_confinement_and_to_the_checker(void **state)
{
    (void)state;
    assert_mode("SOFTCL_SHUFFLE=1", plain.new_memory == SCL_FILL_NOISE && plain.shuffles_lanes);
    assert_mode("SOFTCL_SHUFFLE=1 SOFTCL_PROFILE=webcl", plain.new_memory == SCL_FILL_ZEROS && plain.shuffles);
    assert_mode("SOFTCL_SHUFFLE=1", checked.shuffles && !checked.shuffles_lanes);
}

static void debugging_overrides_the_engine_and_the_timeout(void **state)
{
    (void)state;
    assert_mode("SOFTCL_TIMEOUT=2", plain.timeout_ns == 2000000000);
    assert_mode("SOFTCL_DEBUG=1 SOFTCL_TIMEOUT=2", !plain.timeout_ns);
    assert_mode("SOFTCL_DEBUG=1 SOFTCL_ENGINE=vector", plain.engine == SCL_ENGINE_SCALAR && plain.is_serial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_checked_kernel_leaves_the_vector_engine),
        cmocka_unit_test(the_checker_sees_what_confinement_would_drop),
        cmocka_unit_test(shuffling_yields_to_confinement_and_to_the_checker),
        cmocka_unit_test(debugging_overrides_the_engine_and_the_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
