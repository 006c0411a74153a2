/* Settings are read as people type them. Each case runs in a child, since a process reads its settings once. */
#include "runtime/base/settings.h"

#include "tests/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char complaint[2048];
static const struct scl_settings *got;

static void note(const char *text)
{
    snprintf(complaint, sizeof complaint, "%s", text);
}

/* Returns true in the child, which has read the setting. The parent waits for it to succeed. */
static bool is_child(const char *setting)
{
    if (fork() == 0) {
        clearenv();
        setenv("HOME", "/home/user", 1);
        putenv(strdup(setting));
        scl_settings_check(note);
        got = scl_settings();
        return true;
    }
    int status;
    if (wait(&status) < 0 || status != 0)
        fail_msg("%s is misread", setting);
    return false;
}

#define assert_read(setting, condition) (is_child("SOFTCL_" setting) ? _exit(*complaint || !(condition)) : (void)0)
#define assert_text(setting, field, text) assert_read(setting, got->field &&strcmp(got->field, text) == 0)
#define assert_complaint(setting, part) (is_child(setting) ? _exit(!strstr(complaint, part)) : (void)0)

static void words_have_any_case_blanks_and_quotes(void **state)
{
    (void)state;
    assert_read("ENGINE= Scalar\r", got->engine == SCL_ENGINE_SETTING_SCALAR);
    assert_read("ENGINE=\"VECTOR\"\r\n", got->engine == SCL_ENGINE_SETTING_VECTOR);
    assert_read("ENGINE=''", !got->engine);
    assert_read("PROFILE='1.2, GPU,'", got->profile == (SCL_PROFILE_1_2 | SCL_PROFILE_GPU));
    assert_read("PROFILE=Minimal webcl", got->profile == (SCL_PROFILE_MINIMAL | SCL_PROFILE_WEBCL));
    assert_read("CHECK=Race, BOUNDS", got->check == 3);
    assert_read("GANG=8 X 2, Tile",
                got->gang.lanes == 8 && got->gang.interleave == 2 && got->gang.layout == SCL_LAYOUT_TILE);
    assert_text("CHECK_KERNELS='Blur*' ", check_kernels, "Blur*");
}

static void switches_take_the_usual_words(void **state)
{
    (void)state;
    assert_read("DEBUG=True", got->debug);
    assert_read("DEBUG=0", !got->debug);
    assert_read("LOG=off", !got->log);
    assert_read("LOG=1", got->log == 1);
    assert_read("EXTENSIONS=yes", got->extensions);
    assert_read("FAULTS=OFF", got->faults == SCL_FAULTS_NEVER);
    assert_read("SPECIALISE=no", got->specialise == SCL_SPECIALISE_NEVER);
    assert_read("CHECK=on", got->check == 0x3ff);
    assert_read("CHECK=yes,arithmetic", got->check == 0x7ff);
    assert_read("CHECK=false", !got->check);
    assert_read("PROFILE=none", !got->profile);
    assert_read("FAIL_ALLOC=0", !got->fail_alloc);
    assert_read("SHUFFLE=Off", !got->shuffle);
    assert_text("SHUFFLE=0", shuffle, "0");
}

static void numbers_have_units(void **state)
{
    (void)state;
    assert_read("THREADS= 3 ", got->threads == 3);
    assert_read("THREADS=auto", !got->threads);
    assert_read("TIMEOUT=2s", got->timeout == 2);
    assert_read("TIMEOUT=500 MS", got->timeout == 0.5);
    assert_read("TIMEOUT=1.5min", got->timeout == 90);
    assert_read("TIMEOUT=0", got->timeout == 0);
    assert_read("COMPILER_SECONDS=2m", got->compiler_seconds == 120);
    assert_read("CACHE_MIB=512", got->cache_mib == 512);
    assert_read("CACHE_MIB=1.5GiB", got->cache_mib == 1536);
    assert_read("LIMITS=Local_Mem = 48k, work_group=64 max_alloc=2 MB",
                got->limits.local_bytes == 48 << 10 && got->limits.work_group == 64 &&
                    got->limits.allocation_bytes == 2 << 20 && !got->limits.global_bytes);
}

static void a_switch_is_not_a_path(void **state)
{
    (void)state;
    assert_read("CACHE=OFF", !got->cache_folder);
    assert_read("CACHE=\"0\"\r", !got->cache_folder);
    assert_text("CACHE=true", cache_folder, "/home/user/.cache/softcl");
    assert_text("CACHE=\"~/My Kernels\"", cache_folder, "/home/user/My Kernels");
    assert_text("CACHE=off site", cache_folder, "off site");
    assert_read("TRACE=no", !got->trace);
    assert_complaint("SOFTCL_TRACE=1", "SOFTCL_TRACE=1: expected FILE");
}

static void build_options_keep_their_own_quotes(void **state)
{
    (void)state;
    assert_text("BUILD_OPTIONS=\"-w -D N=1\"\r", build_options, "-w -D N=1");
    assert_text("BUILD_OPTIONS='-D N=1'", build_options, "-D N=1");
    assert_text("BUILD_OPTIONS='-DT=unsigned short'", build_options, "'-DT=unsigned short'");
    assert_text("BUILD_OPTIONS=\"-Ia\" \"-Ib\"", build_options, "\"-Ia\" \"-Ib\"");
}

static void nonsense_is_named(void **state)
{
    (void)state;
    assert_complaint("SOFTCL_THREADS=0", "expected 1..4096");
    assert_complaint("SOFTCL_THREADS=-18446744073709551615", "expected 1..4096");
    assert_complaint("SOFTCL_ENGINE=on", "expected scalar|vector");
    assert_complaint("SOFTCL_ENGINE=scalar vector", "expected scalar|vector");
    assert_complaint("SOFTCL_TIMEOUT=2 days", "SOFTCL_TIMEOUT=2 days");
    assert_complaint("SOFTCL_TIMEOUT=+nan", "SOFTCL_TIMEOUT");
    assert_complaint("SOFTCL_CACHE_MIB=48k", "expected 1..1048576");
    assert_complaint("SOFTCL_LIMITS=local_mem=1G", "expected local_mem=1K..256K");
    assert_complaint("SOFTCL_LIMITS=local_mem=48000x", "local_mem=1K..256K");
    assert_complaint("SOFTCL_LIMITS=local=48K", "expected work_group=1..4096, local_mem");
    assert_complaint("SOFTCL_CHECK=races", "bounds, race");
    assert_complaint("SOFTCL_GANG=3x1,row", "powers of two");
}

static void a_misspelt_name_is_named_and_a_scripts_own_is_not(void **state)
{
    (void)state;
    assert_complaint("SOFTCL_PROFIEL=gpu", "did you mean SOFTCL_PROFILE?");
    assert_complaint("SOFTCL_SPECIALIZE=never", "did you mean SOFTCL_SPECIALISE?");
    assert_complaint("softcl_check=1", "did you mean SOFTCL_CHECK?");
    assert_complaint("SOFT_CL_LIMITS=samplers=1", "did you mean SOFTCL_LIMITS?");
    assert_read("HOME=/opt/softcl", true);
    assert_read("LIB=/opt/softcl/lib", true);
    assert_read("VERSION=1", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_have_any_case_blanks_and_quotes),
        cmocka_unit_test(switches_take_the_usual_words),
        cmocka_unit_test(numbers_have_units),
        cmocka_unit_test(a_switch_is_not_a_path),
        cmocka_unit_test(build_options_keep_their_own_quotes),
        cmocka_unit_test(nonsense_is_named),
        cmocka_unit_test(a_misspelt_name_is_named_and_a_scripts_own_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
