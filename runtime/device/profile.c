/* Works out the profile from the machine and the settings. */
#include "runtime/device/profile.h"

#include "runtime/device/machine.h"
#include "runtime/settings.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

const struct scl_feature_row scl_features[SCL_FEATURE_COUNT] = {
#define SCL_FEATURE(name, class, revision, since) {#name, SCL_FEATURE_##class, revision, since},
#include "runtime/device/features.def"
#undef SCL_FEATURE
};

enum column { LEAST, OWN, GPU, MINIMAL, COLUMN_COUNT };

static const struct limit {
    const char *name;
    size_t offset;
    const char *columns[COLUMN_COUNT];
} limits[] = {
#define SCL_LIMIT(field, name, ...) {name, offsetof(struct scl_limits, field), {__VA_ARGS__}},
#include "runtime/device/limits.def"
#undef SCL_LIMIT
};

static struct scl_profile profile;

static uint64_t *field_of(struct scl_limits *values, const struct limit *limit)
{
    return (uint64_t *)((char *)values + limit->offset);
}

/* A number with an optional K, M or G, that ends at `end`. Returns 0 for anything else. */
static uint64_t parse_amount(const char *text, const char *end)
{
    char *rest;
    uint64_t amount = strtoull(text, &rest, 10);
    uint64_t unit = *rest == 'K' ? KIB : *rest == 'M' ? MIB : *rest == 'G' ? GIB : 1;
    if (!isdigit((unsigned char)*text) || rest + (unit > 1) != end || __builtin_mul_overflow(amount, unit, &amount))
        return 0;
    return amount;
}

static uint64_t amount_in(const struct limit *limit, enum column column)
{
    const char *text = limit->columns[column];
    return strcmp(text, "any") != 0 ? parse_amount(text, text + strlen(text)) : UINT64_MAX;
}

static void lower_limits(struct scl_limits *values, enum column column)
{
    for (const struct limit *limit = limits; limit < limits + SCL_COUNT(limits); limit++)
        *field_of(values, limit) = MIN(*field_of(values, limit), amount_in(limit, column));
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && !strncmp(text, word, length);
}

static bool apply_profile(struct scl_profile *changed, const char *name, size_t length)
{
    if (is_word(name, length, "1.1")) {
        changed->version = 110;
    } else if (is_word(name, length, "1.2")) {
        changed->version = MIN(changed->version, 120);
    } else if (is_word(name, length, "2.0")) {
        changed->version = MIN(changed->version, 200);
    } else if (is_word(name, length, "3.0")) {
        changed->version = MIN(changed->version, 300);
    } else if (is_word(name, length, "minimal")) {
        changed->version = MIN(changed->version, 300);
        changed->least = true;
        changed->execution = CL_EXEC_KERNEL;
        changed->queue_modes = CL_QUEUE_PROFILING_ENABLE;
        lower_limits(&changed->limits, MINIMAL);
    } else if (is_word(name, length, "gpu")) {
        changed->type = CL_DEVICE_TYPE_GPU;
        changed->execution = CL_EXEC_KERNEL;
        changed->separate_memory = true;
        lower_limits(&changed->limits, GPU);
    } else if (is_word(name, length, "webcl")) {
        changed->version = 110;
        changed->webcl = true;
        changed->confined = true;
        changed->execution = CL_EXEC_KERNEL;
        /* WebCL's sizes have 32 bits. */
        changed->limits.global_bytes = MIN(changed->limits.global_bytes, 2 * GIB);
        changed->limits.allocation_bytes = MIN(changed->limits.allocation_bytes, GIB);
    } else {
        return false;
    }
    return true;
}

static bool apply_limit(struct scl_profile *changed, const char *item, size_t length)
{
    size_t name_length = strcspn(item, "=,");
    for (const struct limit *limit = limits; name_length < length && limit < limits + SCL_COUNT(limits); limit++) {
        if (is_word(item, name_length, limit->name)) {
            uint64_t amount = parse_amount(item + name_length + 1, item + length);
            *field_of(&changed->limits, limit) = amount;
            return amount >= amount_in(limit, LEAST) && amount <= amount_in(limit, OWN);
        }
    }
    return false;
}

/* Applies every item between commas, or if one makes no sense, none. */
static bool apply_list(const char *list, bool (*apply)(struct scl_profile *, const char *, size_t))
{
    struct scl_profile changed = profile;
    for (const char *item = list; item && *item;) {
        size_t length = strcspn(item, ",");
        if (!apply(&changed, item, length))
            return false;
        item += length + (item[length] == ',');
    }
    profile = changed;
    return true;
}

static void append(char *text, size_t room, const char *separator, const char *word)
{
    size_t used = strlen(text);
    snprintf(text + used, room - used, "%s%s", used ? separator : "", word);
}

static void complain_of_limits(const char *value)
{
    char expected[1024] = "";
    for (const struct limit *limit = limits; limit < limits + SCL_COUNT(limits); limit++) {
        char range[64];
        snprintf(range, sizeof range, "%s=%s..%s", limit->name, limit->columns[LEAST], limit->columns[OWN]);
        append(expected, sizeof expected, ", ", range);
    }
    scl_settings_complain("SOFTCL_LIMITS", value, expected);
}

/* What the full profile of OpenCL 3.0 cannot do without. */
static bool is_mandatory(enum scl_feature feature)
{
    return feature == SCL_HAS_cl_khr_icd || feature == SCL_HAS_cl_khr_byte_addressable_store ||
           feature == SCL_HAS___opencl_c_int64 || strstr(scl_features[feature].name, "_int32_");
}

static void choose_features(void)
{
#define SCL_FEATURE(name, class, revision, since) " " #name
    static char extensions[sizeof(""
#include "runtime/device/features.def"
                                  )];
#undef SCL_FEATURE
    for (int i = 0; i < SCL_FEATURE_COUNT; i++) {
        const struct scl_feature_row *row = &scl_features[i];
        unsigned since = scl_settings()->extensions ? row->since & ~SCL_ON_REQUEST : row->since;
        profile.has[i] = since <= profile.version && (!profile.least || is_mandatory(i));
        if (profile.has[i] && row->class != SCL_FEATURE_LANGUAGE)
            append(extensions, sizeof extensions, " ", row->name);
    }
    profile.extensions = extensions;
}

static cl_device_svm_capabilities choose_svm(void)
{
    if (profile.version < 200 || profile.least)
        return 0;
    if (profile.separate_memory)
        return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
           CL_DEVICE_SVM_ATOMICS;
}

static void make_profile(void)
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR};
    const struct scl_settings *settings = scl_settings();
    struct scl_limits *values = &profile.limits;
    profile = (struct scl_profile){
        .version = 310,
        .type = CL_DEVICE_TYPE_CPU,
        .execution = CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL,
        .queue_modes = CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    };
    memset(values, 0xff, sizeof *values);
    lower_limits(values, OWN);
    values->global_bytes = scl_machine()->memory_bytes / 4 * 3 / MIB * MIB;
    values->allocation_bytes = values->global_bytes / 2;

    if (!apply_list(settings->profile, apply_profile))
        scl_settings_complain("SOFTCL_PROFILE", settings->profile,
                              "1.1, 1.2, 2.0, 3.0, minimal, gpu or webcl, between commas");
    if (!apply_list(settings->limits, apply_limit))
        complain_of_limits(settings->limits);
    /* OpenCL 2.0 requires what 3.0 made optional. */
    profile.least &= profile.version != 200;
    if (settings->device_type)
        profile.type = types[settings->device_type - 1];
    values->allocation_bytes = MIN(values->allocation_bytes, values->global_bytes);
    values->constant_bytes = MIN(values->constant_bytes, values->allocation_bytes);
    profile.is_strict = settings->profile || settings->limits;
    profile.non_uniform_groups = profile.version >= 200 && !profile.least;
    choose_features();
    profile.svm = choose_svm();
}

const struct scl_profile *scl_profile(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_profile);
    return &profile;
}

bool scl_profile_has_language(unsigned language)
{
    /* OpenCL C 2.0 has no optional features, so only a device with all of them can list it. */
    return language <= scl_profile()->version && (language != 200 || !profile.least);
}
