/* Reads the settings from the environment. */
#include "runtime/base/settings.h"

#include "abi/bug_kinds.h"
#include "abi/count.h"
#include "runtime/base/log.h"
#include "runtime/base/spelling.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define ON "1|on|true|yes|y|enable|enabled"
#define OFF_IN_WORDS "off|false|no|n|none|disable|disabled"
#define OFF "0|" OFF_IN_WORDS
#define AS_USUAL "default|auto"

/* What one variable holds. Each function read_TYPE below sets a field from that, or else returns false. */
struct reading {
    const char *value;   /* Trimmed, and not empty. */
    const char *values;  /* From the table. */
    char expected[1024]; /* What the complaint says, if not `values`. */
};

static void expect(struct reading *reading, const char *separator, const char *more)
{
    size_t used = strlen(reading->expected);
    snprintf(reading->expected + used, sizeof reading->expected - used, "%s%s", used ? separator : "", more);
}

static unsigned place_of(const char *word, const char *values)
{
    unsigned place = scl_spelling_take_word(&word, values);
    return *word ? 0 : place;
}

static bool read_CHOICE(struct reading *reading, unsigned *place)
{
    static const char *const meaning_on[] = {"1", "always", "all", "error"};
    unsigned on = 0;
    for (size_t i = 0; i < SCL_COUNT(meaning_on) && !on; i++)
        on = place_of(meaning_on[i], reading->values);
    if (on && scl_spelling_is(reading->value, OFF)) {
        *place = place_of("never", reading->values);
        return true;
    }
    *place = on && scl_spelling_is(reading->value, ON) ? on : place_of(reading->value, reading->values);
    return *place || scl_spelling_is(reading->value, AS_USUAL);
}

static bool read_SWITCH(struct reading *reading, bool *is_on)
{
    unsigned place = 0;
    bool is_valid = read_CHOICE(reading, &place);
    *is_on = place;
    return is_valid;
}

static bool read_NUMBER(struct reading *reading, unsigned *number)
{
    if (!place_of(reading->value, reading->values))
        return scl_spelling_is(reading->value, AS_USUAL);
    *number = (unsigned)strtoul(reading->value, NULL, 10);
    return true;
}

static bool read_SET(struct reading *reading, unsigned *set)
{
    if (scl_spelling_is(reading->value, OFF "|" AS_USUAL))
        return true;
    unsigned found = 0;
    for (const char *at = reading->value; scl_spelling_take_separator(&at);) {
        unsigned place = scl_spelling_take_word(&at, reading->values);
        if (!place)
            return false;
        found |= 1U << (place - 1);
    }
    *set = found;
    return true;
}

static bool keep_in_range(const struct reading *reading, double number, unsigned *field)
{
    char *end;
    long least = strtol(reading->values, &end, 10), most = strtol(end + strlen(".."), NULL, 10);
    if (!(number >= (double)least && number <= (double)most))
        return false;
    *field = (unsigned)number;
    return true;
}

static bool read_COUNT(struct reading *reading, unsigned *field)
{
    const char *at = reading->value;
    uint64_t count;
    return scl_spelling_is(at, AS_USUAL) ||
           (scl_spelling_take_count(&at, &count) && !*at && keep_in_range(reading, (double)count, field));
}

static bool read_ORDINAL(struct reading *reading, unsigned *field)
{
    return scl_spelling_is(reading->value, OFF) || read_COUNT(reading, field);
}

static bool read_MIB(struct reading *reading, unsigned *mib)
{
    const char *at = reading->value;
    uint64_t bytes;
    return scl_spelling_is(at, AS_USUAL) || (scl_spelling_take_bytes(&at, 1 << 20, &bytes) && !*at &&
                                             keep_in_range(reading, (double)(bytes >> 20), mib));
}

static bool read_SECONDS(struct reading *reading, unsigned *whole)
{
    const char *at = reading->value;
    double seconds;
    return scl_spelling_is(at, AS_USUAL) ||
           (scl_spelling_take_seconds(&at, &seconds) && !*at && keep_in_range(reading, ceil(seconds), whole));
}

static bool read_TIME(struct reading *reading, double *field)
{
    const char *at = reading->value;
    double seconds = 0;
    if (!scl_spelling_is(at, OFF "|" AS_USUAL) && !(scl_spelling_take_seconds(&at, &seconds) && !*at && seconds <= 1e9))
        return false;
    *field = seconds;
    return true;
}

static bool read_TEXT(struct reading *reading, const char **text)
{
    *text = strdup(reading->value);
    return true;
}

static bool read_SEED(struct reading *reading, const char **text)
{
    return scl_spelling_is(reading->value, OFF_IN_WORDS) || read_TEXT(reading, text);
}

/* A privileged process must not let its caller choose where code is loaded from. Empty means unset. */
static const char *look_up(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

static const char *join(const char *folder, const char *rest)
{
    char *path;
    return asprintf(&path, "%s%s", folder, rest) < 0 ? NULL : path;
}

static bool read_PATH(struct reading *reading, const char **path)
{
    const char *value = reading->value;
    if (scl_spelling_is(value, OFF))
        return true;
    if (scl_spelling_is(value, ON))
        return false;
    /* Only a shell expands this, and not inside quotes. */
    bool is_at_home = value[0] == '~' && (!value[1] || value[1] == '/') && look_up("HOME");
    *path = is_at_home ? join(look_up("HOME"), value + 1) : strdup(value);
    return true;
}

static bool read_CACHE(struct reading *reading, struct scl_cache_setting *cache)
{
    cache->is_off = scl_spelling_is(reading->value, OFF);
    return scl_spelling_is(reading->value, ON "|" AS_USUAL) || read_PATH(reading, &cache->folder);
}

bool scl_settings_parse_kinds(const char *list, unsigned *kinds)
{
    unsigned found = 0;
    while (scl_spelling_take_separator(&list)) {
        const char *start = list;
        bool takes_all = scl_spelling_take_word(&list, "all");
        bool takes_defaults = !takes_all && scl_spelling_take_word(&list, ON);
        for (enum scl_bug i = 0; i < SCL_BUG_COUNT; i++) {
            const struct scl_bug_kind *kind = scl_bug_kind(i);
            if (kind->level != SCL_LEVEL_WARNING &&
                (takes_all ||
                 (takes_defaults ? kind->level == SCL_LEVEL_DEFAULT : scl_spelling_take_word(&list, kind->name))))
                found |= 1U << i;
        }
        if (list == start && !scl_spelling_take_word(&list, OFF))
            return false;
    }
    *kinds = found;
    return true;
}

static bool read_KINDS(struct reading *reading, unsigned *kinds)
{
    expect(reading, "", "0, 1, all");
    for (enum scl_bug i = 0; i < SCL_BUG_COUNT; i++)
        if (scl_bug_kind(i)->level != SCL_LEVEL_WARNING)
            expect(reading, ", ", scl_bug_kind(i)->name);
    expect(reading, ", ", "or several between commas");
    return scl_settings_parse_kinds(reading->value, kinds);
}

uint64_t scl_settings_amount(const char *text)
{
    uint64_t amount = UINT64_MAX;
    scl_spelling_take_bytes(&text, 1, &amount);
    return amount;
}

static bool read_LIMITS(struct reading *reading, struct scl_limits *limits)
{
    static const struct {
        const char *name, *least, *most, *range;
        size_t offset;
    } rows[] = {
#define SCL_LIMIT(field, name, least, own, gpu, minimal)                                                               \
    {name, least, own, name "=" least ".." own, offsetof(struct scl_limits, field)},
#include "runtime/base/limits.def"
#undef SCL_LIMIT
    };
    if (scl_spelling_is(reading->value, OFF "|" AS_USUAL))
        return true;
    struct scl_limits found = {0};
    for (const char *at = reading->value; scl_spelling_take_separator(&at);) {
        size_t i = 0;
        while (i < SCL_COUNT(rows) && !scl_spelling_take_word(&at, rows[i].name))
            i++;
        if (i == SCL_COUNT(rows)) {
            for (i = 0; i < SCL_COUNT(rows); i++)
                expect(reading, ", ", rows[i].range);
            return false;
        }
        uint64_t *amount = (uint64_t *)((char *)&found + rows[i].offset);
        bool has_value = *at == '=';
        at += has_value ? 1 + strspn(at + 1, SCL_BLANKS) : 0;
        if (!has_value || !scl_spelling_take_bytes(&at, 1, amount) || *amount < scl_settings_amount(rows[i].least) ||
            *amount > scl_settings_amount(rows[i].most)) {
            expect(reading, "", rows[i].range);
            return false;
        }
    }
    *limits = found;
    return true;
}

static bool take_power_of_two(const char **text, uint64_t most, uint32_t *number)
{
    uint64_t count = 0;
    scl_spelling_take_count(text, &count);
    *number = (uint32_t)count;
    return count <= most && __builtin_popcountll(count) == 1;
}

static bool read_GANG(struct reading *reading, struct scl_gang *gang)
{
    const char *at = reading->value;
    if (scl_spelling_is(at, OFF "|" AS_USUAL))
        return true;
    expect(reading, "", "LANESxPARTS," SCL_LAYOUT_WORDS " with powers of two up to 64x8; one lane only in a row");
    struct scl_gang found = {0};
    if (!take_power_of_two(&at, SCL_MAX_LANES, &found.lanes) || (*at != 'x' && *at != 'X'))
        return false;
    at += 1 + strspn(at + 1, SCL_BLANKS);
    if (!take_power_of_two(&at, SCL_MAX_INTERLEAVE, &found.interleave) || !scl_spelling_take_separator(&at))
        return false;
    unsigned place = place_of(at, strchr(reading->values, ',') + 1);
    found.layout = place - 1;
    if (!place || (found.lanes == 1 && found.layout != SCL_LAYOUT_ROW))
        return false;
    *gang = found;
    return true;
}

/* Build options have quotes of their own, which keep one option in one piece, as in "-DTYPE=unsigned short". */
static bool is_one_quoted_option(const char *value)
{
    const char *inside = value;
    size_t length = scl_spelling_trim(&inside, false), first = strcspn(inside, SCL_BLANKS);
    return *inside == '-' && first > strlen("-D") && first < length && !strstr(inside, " -");
}

char *scl_settings_spelling(const char *variable)
{
    const char *value = look_up(variable);
    bool is_options = strcmp(variable, "SOFTCL_BUILD_OPTIONS") == 0;
    size_t length = value ? scl_spelling_trim(&value, is_options && is_one_quoted_option(value)) : 0;
    return length ? strndup(value, length) : NULL;
}

static void complain_of_value(scl_settings_complaint *complain, const char *variable, const struct reading *reading)
{
    char text[sizeof reading->expected + 300];
    size_t length = strcspn(reading->value, "\r\n");
    snprintf(text, sizeof text, "%s=%.*s: expected %s", variable, length < 200 ? (int)length : 200, reading->value,
             *reading->expected ? reading->expected : reading->values);
    complain(text);
}

/* Other names that start with SOFTCL_ are left alone, since scripts have their own, such as SOFTCL_HOME. */
static const char *find_meant_variable(const char *name, size_t length)
{
    static const char *const variables[] = {
#define SCL_SETTING(field, variable, type, values, help) variable,
#include "runtime/base/settings.def"
#undef SCL_SETTING
    };
    const char *meant = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < SCL_COUNT(variables); i++) {
        if (strlen(variables[i]) == length && strncmp(name, variables[i], length) == 0)
            return NULL;
        size_t distance = scl_spelling_distance(name, length, variables[i]);
        if (distance < least && distance <= (strlen(variables[i]) > strlen("SOFTCL_") + 5 ? 2 : 1)) {
            least = distance;
            meant = variables[i];
        }
    }
    return meant;
}

static void find_misspelt_names(scl_settings_complaint *complain)
{
    for (char **entry = environ; entry && *entry && !getauxval(AT_SECURE); entry++) {
        size_t length = strcspn(*entry, "="), prefix = strlen("SOFTCL");
        bool is_ours = length > prefix && (**entry == 'S' || **entry == 's') &&
                       scl_spelling_distance(*entry, prefix, "SOFTCL") <= 2;
        const char *meant =
            is_ours && (*entry)[length] && (*entry)[length + 1] ? find_meant_variable(*entry, length) : NULL;
        if (!meant)
            continue;
        char text[200];
        snprintf(text, sizeof text, "%.*s: there is no such setting; did you mean %s?", (int)length, *entry, meant);
        complain(text);
    }
}

static const char *find_cache_folder(struct scl_cache_setting cache)
{
    if (cache.is_off || cache.folder)
        return cache.folder;
    const char *caches = look_up("XDG_CACHE_HOME"), *home = look_up("HOME");
    if (caches && *caches == '/')
        return join(caches, "/softcl");
    return home ? join(home, "/.cache/softcl") : NULL;
}

static struct scl_settings settings;
static scl_settings_complaint *complaint_hook;

static void log_complaint(const char *text)
{
    scl_log(SCL_LOG_ALWAYS, "ignoring %s", text);
}

static void read_settings(void)
{
    scl_settings_complaint *complain = complaint_hook ? complaint_hook : log_complaint;
    /* perf sets this for the commands that it starts. */
    settings.perf = look_up("PERF_BUILDID_DIR") != NULL;
    struct reading reading;
    char *value;
#define SCL_SETTING(field, variable, type, allowed, help)                                                              \
    reading.value = value = scl_settings_spelling(variable);                                                           \
    reading.values = allowed;                                                                                          \
    reading.expected[0] = '\0';                                                                                        \
    if (value && !read_##type(&reading, &settings.field))                                                              \
        complain_of_value(complain, variable, &reading);                                                               \
    free(value);
#include "runtime/base/settings.def"
#undef SCL_SETTING
    find_misspelt_names(complain);
    settings.cache_folder = find_cache_folder(settings.cache);
    settings.temporary_folder = look_up("TMPDIR") ? strdup(look_up("TMPDIR")) : NULL;
    if (!settings.temporary_folder)
        settings.temporary_folder = "/tmp";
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

void scl_settings_check(scl_settings_complaint *complain)
{
    complaint_hook = complain;
    scl_settings();
}
