/* Reads the settings from the environment. */
#include "runtime/settings.h"

#include "runtime/log.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct scl_settings settings;

void scl_settings_complain(const char *variable, const char *value, const char *values)
{
    scl_log(SCL_LOG_ALWAYS, "ignoring %s=%.*s: expected %s", variable, (int)strcspn(value, "\n"), value, values);
}

/* A privileged process must not let its caller choose where code is loaded from. Empty means unset. */
static const char *look_up(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

static unsigned read_CHOICE(const char *variable, const char *values)
{
    const char *value = look_up(variable);
    if (!value)
        return 0;
    unsigned place = 1;
    for (const char *word = values; *word; place++) {
        size_t length = strcspn(word, "|");
        if (strlen(value) == length && !strncmp(word, value, length))
            return place;
        word += length + (word[length] == '|');
    }
    scl_settings_complain(variable, value, values);
    return 0;
}

static unsigned read_COUNT(const char *variable, const char *values)
{
    const char *value = look_up(variable);
    if (!value)
        return 0;
    char *end;
    long long least = strtoll(values, &end, 10), most = strtoll(end + strlen(".."), NULL, 10);
    long long count = strtoll(value, &end, 10);
    if (!*end && count >= least && count <= most)
        return (unsigned)count;
    scl_settings_complain(variable, value, values);
    return 0;
}

static double read_TIME(const char *variable, const char *values)
{
    const char *value = look_up(variable);
    locale_t plain = value ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return 0;
    char *end;
    double seconds = strtod_l(value, &end, plain);
    freelocale(plain);
    if (!*end && seconds > 0 && seconds <= 1e9)
        return seconds;
    scl_settings_complain(variable, value, values);
    return 0;
}

static const char *read_TEXT(const char *variable, const char *values)
{
    (void)values;
    const char *value = look_up(variable);
    return value ? strdup(value) : NULL;
}

static const char *find_cache_folder(void)
{
    if (settings.cache)
        return strcmp(settings.cache, "off") != 0 ? settings.cache : NULL;
    const char *caches = look_up("XDG_CACHE_HOME"), *home = look_up("HOME");
    char *folder;
    if (caches && *caches == '/')
        return asprintf(&folder, "%s/softcl", caches) < 0 ? NULL : folder;
    return !home || asprintf(&folder, "%s/.cache/softcl", home) < 0 ? NULL : folder;
}

static void read_settings(void)
{
#define SCL_SETTING(field, variable, type, values, help) settings.field = read_##type(variable, values);
#include "runtime/settings.def"
#undef SCL_SETTING
    settings.cache_folder = find_cache_folder();
    const char *temporary = read_TEXT("TMPDIR", NULL);
    settings.temporary_folder = temporary ? temporary : "/tmp";
    /* perf sets this for the commands that it starts. */
    settings.perf |= look_up("PERF_BUILDID_DIR") != NULL;
    /* A kernel at a breakpoint does not hang. */
    if (settings.debug)
        settings.timeout = 0;
}

const struct scl_settings *scl_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
