/* Works out the profile from the machine and the settings. */
#include "runtime/device/profile.h"

#include "runtime/process/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

const struct scl_feature_row scl_features[SCL_FEATURE_COUNT] = {
#define SCL_FEATURE(name, class, revision, since) {#name, SCL_FEATURE_##class, revision, since},
#include "runtime/device/features.def"
#undef SCL_FEATURE
};

enum column { LEAST, OWN, GPU, MINIMAL, COLUMN_COUNT };

static const struct limit {
    size_t offset;
    const char *columns[COLUMN_COUNT];
} limits[] = {
#define SCL_LIMIT(field, name, ...) {offsetof(struct scl_limits, field), {__VA_ARGS__}},
#include "runtime/base/limits.def"
#undef SCL_LIMIT
};

static struct scl_profile profile;

static uint64_t *field_of(struct scl_limits *values, const struct limit *limit)
{
    return (uint64_t *)((char *)values + limit->offset);
}

static void lower_limits(struct scl_limits *values, enum column column)
{
    for (const struct limit *limit = limits; limit < limits + SCL_COUNT(limits); limit++)
        *field_of(values, limit) = MIN(*field_of(values, limit), scl_settings_amount(limit->columns[column]));
}

static void apply_profiles(unsigned chosen)
{
    profile.version = chosen & (SCL_PROFILE_1_1 | SCL_PROFILE_WEBCL)     ? 110
                      : chosen & SCL_PROFILE_1_2                         ? 120
                      : chosen & SCL_PROFILE_2_0                         ? 200
                      : chosen & (SCL_PROFILE_3_0 | SCL_PROFILE_MINIMAL) ? 300
                                                                         : 310;
    if (chosen & (SCL_PROFILE_MINIMAL | SCL_PROFILE_GPU | SCL_PROFILE_WEBCL))
        profile.execution = CL_EXEC_KERNEL;
    if (chosen & SCL_PROFILE_MINIMAL) {
        profile.least = true;
        profile.queue_modes = CL_QUEUE_PROFILING_ENABLE;
        lower_limits(&profile.limits, MINIMAL);
    }
    if (chosen & SCL_PROFILE_GPU) {
        profile.type = CL_DEVICE_TYPE_GPU;
        profile.separate_memory = true;
        lower_limits(&profile.limits, GPU);
    }
    if (chosen & SCL_PROFILE_WEBCL) {
        profile.webcl = true;
        profile.confined = true;
        /* WebCL's sizes have 32 bits. */
        profile.limits.global_bytes = MIN(profile.limits.global_bytes, 2 * GIB);
        profile.limits.allocation_bytes = MIN(profile.limits.allocation_bytes, GIB);
    }
    profile.warp_size = chosen & SCL_PROFILE_WARP64 ? 64 : chosen & SCL_PROFILE_WARP32 ? 32 : 0;
    profile.is_strict = (chosen & ~(unsigned)(SCL_PROFILE_WARP32 | SCL_PROFILE_WARP64)) != 0;
}

static void apply_limits(struct scl_limits chosen)
{
    for (const struct limit *limit = limits; limit < limits + SCL_COUNT(limits); limit++) {
        if (!*field_of(&chosen, limit))
            continue;
        *field_of(&profile.limits, limit) = *field_of(&chosen, limit);
        profile.is_strict = true;
    }
}

static void append(char *text, size_t capacity, const char *separator, const char *word)
{
    size_t used = strlen(text);
    snprintf(text + used, capacity - used, "%s%s", used ? separator : "", word);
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
        profile.has[i] = scl_dialect_has(profile.dialect, i);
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
    static const cl_device_type types[] = {[SCL_DEVICE_TYPE_CPU] = CL_DEVICE_TYPE_CPU,
                                           [SCL_DEVICE_TYPE_GPU] = CL_DEVICE_TYPE_GPU,
                                           [SCL_DEVICE_TYPE_ACCELERATOR] = CL_DEVICE_TYPE_ACCELERATOR,
                                           [SCL_DEVICE_TYPE_ANY] = CL_DEVICE_TYPE_CPU};
    const struct scl_settings *settings = scl_settings();
    struct scl_limits *values = &profile.limits;
    profile = (struct scl_profile){
        .type = CL_DEVICE_TYPE_CPU,
        .execution = CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL,
        .queue_modes = CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    };
    memset(values, 0xff, sizeof *values);
    lower_limits(values, OWN);
    values->global_bytes = scl_machine()->memory_bytes / 4 * 3 / MIB * MIB;
    values->allocation_bytes = values->global_bytes / 2;

    apply_profiles(settings->profile);
    apply_limits(settings->limits);
    /* OpenCL 2.0 requires what 3.0 made optional. */
    profile.least &= profile.version != 200;
    if (settings->device_type)
        profile.type = types[settings->device_type];
    profile.answered_types =
        settings->device_type == SCL_DEVICE_TYPE_ANY ? ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT : profile.type;
    values->allocation_bytes = MIN(values->allocation_bytes, values->global_bytes);
    values->constant_bytes = MIN(values->constant_bytes, values->allocation_bytes);
    profile.non_uniform_groups = profile.version >= 200 && !profile.least;
    profile.dialect = profile.version | (profile.least ? SCL_DIALECT_LEAST : 0) |
                      (settings->extensions ? SCL_DIALECT_ALL_EXTENSIONS : 0);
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
    return scl_dialect_has_language(scl_profile()->dialect, language);
}
